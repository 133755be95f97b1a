#include "equipment/values.h"

#include <jansson.h>
#include <string.h>

static const char *const kind_names[CALL_KINDS + 1] = {
    "nothing", "hello", "start", "waiting", "gone", "free", "stopped", "paired", "refused", NULL,
};

typedef struct {
    const char *name;
    size_t offset;
    bool optional; /* in JSON */
} Field;

#define FIELD(name, optional)                                                                      \
    {                                                                                              \
#name, offsetof(Answer, name), optional                                                    \
    }

/* In the order of their registers. */
static const Field answer_fields[ROLES][REGISTER_ROOM / 2] = {
    [ROLE_MACHINE] = {FIELD(beat, false), FIELD(session, false), FIELD(accepted, false),
                      FIELD(done, false), FIELD(downs, true), FIELD(ups, true)},
    [ROLE_SOURCE] = {FIELD(beat, false), FIELD(session, false), FIELD(parts, false),
                     FIELD(exhausted, true)},
    [ROLE_DETERMINER] = {FIELD(beat, false), FIELD(session, false), FIELD(accepted, false),
                         FIELD(pairs, false), FIELD(pair_part, true), FIELD(pair_source, true),
                         FIELD(pair_machine, true)},
};

static uint32_t *field_of(Answer *answer, const Field *field)
{
    return (uint32_t *)((char *)answer + field->offset);
}

static void put(uint16_t *registers, int index, uint32_t value, const DeviceSettings *device)
{
    registers[2 * index + device->low_word_first] = (uint16_t)(value >> 16);
    registers[2 * index + !device->low_word_first] = (uint16_t)value;
}

static uint32_t get(const uint16_t *registers, int index, const DeviceSettings *device)
{
    return (uint32_t)registers[2 * index + device->low_word_first] << 16 |
           registers[2 * index + !device->low_word_first];
}

static uint32_t machine_bits(const GArray *machines)
{
    if (!machines)
        return UINT32_MAX;
    uint32_t bits = 0;
    for (guint i = 0; i < machines->len; i++) {
        const uint32_t number = g_array_index(machines, uint32_t, i);
        if (number <= 32)
            bits |= UINT32_C(1) << (number - 1);
    }
    return bits;
}

int call_to_registers(const Call *call, const DeviceSettings *device, uint16_t *registers)
{
    const Time milliseconds = (call->duration + MILLISECOND / 2) / MILLISECOND;
    const uint32_t values[] = {
        call->beat,    call->session,
        call->kind,    call->part,
        call->source,  (uint32_t)MIN(milliseconds, INT32_MAX),
        call->machine, machine_bits(call->machines),
        call->more,
    };
    const int count = call->session ? call_registers[device->role] / 2 : 1;
    for (int i = 0; i < count && i < (int)G_N_ELEMENTS(values); i++)
        put(registers, i, values[i], device);
    /* Last, so that a program which runs in the middle of a write sees no half of a command. */
    if (call->session && device->role != ROLE_SOURCE)
        put(registers, count - 1, call->sequence, device);
    return 2 * count;
}

Call call_from_registers(const uint16_t *registers, const DeviceSettings *device)
{
    return (Call){
        .beat = get(registers, 0, device),
        .session = get(registers, 1, device),
        .kind = get(registers, 2, device),
        .part = get(registers, 3, device),
        .source = get(registers, 4, device),
        .duration = (Time)get(registers, 5, device) * MILLISECOND,
        .sequence = get(registers, 6, device),
    };
}

Answer answer_from_registers(const uint16_t *registers, const DeviceSettings *device)
{
    Answer answer = {0};
    const Field *fields = answer_fields[device->role];
    for (int i = 0; fields[i].name; i++)
        *field_of(&answer, &fields[i]) = get(registers, i, device);
    return answer;
}

void answer_to_registers(const Answer *answer, const DeviceSettings *device, uint16_t *registers)
{
    Answer copy = *answer;
    const Field *fields = answer_fields[device->role];
    for (int i = 0; fields[i].name; i++)
        put(registers, i, *field_of(&copy, &fields[i]), device);
}

char *call_part_name(const Call *call)
{
    return g_strdup_printf("%s:%u", call->source_name, call->part);
}

static void set_number(json_t *object, const char *key, uint32_t value)
{
    json_object_set_new(object, key, json_integer(value));
}

static char *dump(json_t *object)
{
    char *text = json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(object);
    return text;
}

static void add_command(json_t *object, const Call *call)
{
    set_number(object, "sequence", call->sequence);
    if (call->source_name) {
        g_autofree char *name = call_part_name(call);
        set_number(object, "part", call->part);
        set_number(object, "source", call->source);
        json_object_set_new(object, "part_name", json_string(name));
        json_object_set_new(object, "duration", json_real(time_seconds(call->duration)));
    }
    if (call->machine_name) {
        set_number(object, "machine", call->machine);
        json_object_set_new(object, "machine_name", json_string(call->machine_name));
    }
    if (call->machines) {
        json_t *list = json_array();
        for (guint i = 0; i < call->machines->len; i++)
            json_array_append_new(list, json_integer(g_array_index(call->machines, uint32_t, i)));
        json_object_set_new(object, "machines", list);
    }
}

char *call_to_json(const Call *call)
{
    json_t *object = json_object();
    set_number(object, "beat", call->beat);
    set_number(object, "session", call->session);
    json_object_set_new(object, "kind", json_string(kind_names[call->kind]));
    if (call->kind > CALL_HELLO)
        add_command(object, call);
    if (call->kind > CALL_START)
        set_number(object, "more", call->more);
    return dump(object);
}

/* Many devices have only floating-point or signed numbers, and write a flag as true. */
static bool read_number(const json_t *value, uint32_t *number)
{
    const double real = json_is_boolean(value) ? json_is_true(value) : json_number_value(value);
    if (!(json_is_number(value) || json_is_boolean(value)) || real < INT32_MIN ||
        real > UINT32_MAX || real != floor(real))
        return false;
    *number = (uint32_t)(int64_t)real;
    return true;
}

char *answer_from_json(const char *text, size_t size, Role role, Answer *answer)
{
    json_t *object = json_loadb(size ? text : "", size, JSON_REJECT_DUPLICATES, NULL);
    char *wrong = json_is_object(object) ? NULL : g_strdup("its answer is not a JSON object");
    *answer = (Answer){0};
    for (const Field *field = answer_fields[role]; field->name && !wrong; field++) {
        const json_t *value = json_object_get(object, field->name);
        if (value ? !read_number(value, field_of(answer, field)) : !field->optional)
            wrong = g_strdup_printf("its answer needs \"%s\" as a whole number of 32 bits",
                                    field->name);
    }
    json_decref(object);
    return wrong;
}

bool call_from_json(const char *text, size_t size, Call *call)
{
    json_t *object = json_loadb(size ? text : "", size, 0, NULL);
    const char *kind = json_string_value(json_object_get(object, "kind"));
    const double seconds = json_number_value(json_object_get(object, "duration"));
    *call = (Call){.duration = time_from_seconds(MAX(seconds, 0))};
    for (uint32_t i = 0; kind && i < CALL_KINDS; i++)
        if (strcmp(kind, kind_names[i]) == 0)
            call->kind = i;
    const bool valid = read_number(json_object_get(object, "beat"), &call->beat);
    read_number(json_object_get(object, "session"), &call->session);
    read_number(json_object_get(object, "sequence"), &call->sequence);
    read_number(json_object_get(object, "part"), &call->part);
    read_number(json_object_get(object, "source"), &call->source);
    json_decref(object);
    return valid;
}

char *answer_to_json(const Answer *answer, Role role)
{
    Answer copy = *answer;
    json_t *object = json_object();
    for (const Field *field = answer_fields[role]; field->name; field++)
        set_number(object, field->name, *field_of(&copy, field));
    return dump(object);
}
