/* program_files.c - program files in memory. */
#include "support/program_files.h"

#include <stdio.h>
#include <string.h>

#include "support/testing.h"

static void keep(void *context, OseBytes bytes)
{
    File *file = context;
    assert_in_range(bytes.size, 1, sizeof file->data);
    memcpy(file->data, bytes.data, bytes.size);
    file->size = bytes.size;
}

OseSink file_sink(File *file)
{
    return (OseSink){keep, file};
}

void file_from_nibbles(File *file, const char *nibbles)
{
    static const char digits[] = "0123456789ABCDEF";
    size_t count = 4;
    file->data[0] = 0x05;
    file->data[1] = 0xE2;
    for (; *nibbles != '\0'; nibbles++) {
        if (*nibbles == ' ')
            continue;
        unsigned nibble = (unsigned)(strchr(digits, *nibbles) - digits);
        file->data[count / 2] = (uint8_t)(count % 2 == 0 ? nibble << 4 : file->data[count / 2] | nibble);
        count++;
    }
    file->size = (count + 1) / 2;
}

OseModule *file_load(const File *file, OseError *error)
{
    OseModule *module = NULL;
    OseStatus status = ose_module_load(file_bytes(file), &(OseLoadOptions){.name = "p.ose"}, &module, error);
    assert_true(status == OSE_OK || status == OSE_REFUSED);
    return module;
}

void assert_refused(const char *nibbles, const char *message)
{
    static File file;
    OseError error;
    file_from_nibbles(&file, nibbles);
    if (file_load(&file, &error) != NULL)
        fail_msg("%s was not refused", nibbles);
    char expected[256];
    snprintf(expected, sizeof expected, "p.ose: error: %s", message);
    assert_string_equal(error.message, expected);
}
