# A script: writes the file INPUT to the header OUTPUT, as the C array NAME.

file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${digits}")
file(WRITE ${OUTPUT} "static const char ${NAME}[] = {${bytes}0};\n")
