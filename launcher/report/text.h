#include "../text.h"
