/* stream.c - the header, chunks and numbers of a snapshot. */
#include "snapshot/stream.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const uint8_t signature[8] = {0x89, 'O', 'S', 'E', 'S', 'N', 'A', 'P'};

enum { DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS, MOST_DIGITS = 10 };

static uint32_t little_endian(const uint8_t bytes[4])
{
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void checksum_start(Checksum *checksum)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (remainder & 1) * 0xEDB88320U;
        checksum->table[0][byte] = remainder;
    }
    for (int slice = 1; slice < CHECKSUM_SLICES; slice++) {
        for (int byte = 0; byte < 256; byte++) {
            uint32_t before = checksum->table[slice - 1][byte];
            checksum->table[slice][byte] = before >> 8 ^ checksum->table[0][before & 0xFF];
        }
    }
    checksum->value = 0;
}

/* The four tables from `slice` up, applied to four bytes. */
static uint32_t fold(const Checksum *checksum, int slice, uint32_t word)
{
    return checksum->table[slice + 3][word & 0xFF] ^ checksum->table[slice + 2][word >> 8 & 0xFF] ^
           checksum->table[slice + 1][word >> 16 & 0xFF] ^ checksum->table[slice][word >> 24];
}

static uint32_t checksum_add(Checksum *checksum, const uint8_t *bytes, size_t size)
{
    uint32_t state = ~checksum->value;
    for (; size >= CHECKSUM_SLICES; size -= CHECKSUM_SLICES, bytes += CHECKSUM_SLICES)
        state = fold(checksum, 4, state ^ little_endian(bytes)) ^ fold(checksum, 0, little_endian(bytes + 4));
    for (; size > 0; size--)
        state = state >> 8 ^ checksum->table[0][(state ^ *bytes++) & 0xFF];
    return checksum->value = ~state;
}

/* Writing */

static void send(Output *output, const uint8_t *bytes, size_t size)
{
    const char *problem = output->options->write(output->options->context, (OseBytes){bytes, size});
    if (problem != NULL)
        task_refuse(output->task, "%s: error: cannot write the snapshot: %s", output->name, problem);
}

static void send_word(Output *output, uint32_t word)
{
    send(output, (uint8_t[]){(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16), word >> 24}, 4);
}

static void send_chunk(Output *output)
{
    send_word(output, (uint32_t)output->size);
    send(output, output->chunk, output->size);
    send_word(output, checksum_add(&output->checksum, output->chunk, output->size));
    output->size = 0;
}

void output_start(Output *output)
{
    checksum_start(&output->checksum);
    send(output, signature, sizeof signature);
    send_word(output, SNAPSHOT_VERSION);
}

void output_finish(Output *output)
{
    send_chunk(output);
}

void put_bytes(Output *output, const void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size && !output->is_muted; done += part) {
        if (output->size == CHUNK_SIZE)
            send_chunk(output);
        part = size - done < CHUNK_SIZE - output->size ? size - done : CHUNK_SIZE - output->size;
        memcpy(output->chunk + output->size, (const uint8_t *)bytes + done, part);
        output->size += part;
    }
}

void put_number(Output *output, uint64_t number)
{
    if (number < MORE_DIGITS && output->size < CHUNK_SIZE && !output->is_muted) {
        output->chunk[output->size++] = (uint8_t)number;
        return;
    }
    uint8_t digits[MOST_DIGITS];
    size_t count = 0;
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        digits[count++] = (uint8_t)(number | MORE_DIGITS);
    digits[count++] = (uint8_t)number;
    put_bytes(output, digits, count);
}

void put_signed(Output *output, int64_t number)
{
    put_number(output, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

void put_counted(Output *output, const void *bytes, size_t size)
{
    put_number(output, size);
    put_bytes(output, bytes, size);
}

/* Reading */

void input_refuse(const Input *input, const char *format, ...)
{
    char cause[400];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    task_refuse(input->task, "%s: error: %s, at byte %" PRIu64, input->name, cause,
                input->chunk_offset + input->next);
}

static bool receive(Input *input, uint8_t *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = input->options->read(input->options->context, bytes + done, size - done);
        input->file_offset += part;
        if (part == 0)
            return false;
    }
    return true;
}

static void receive_all(Input *input, uint8_t *bytes, size_t size)
{
    if (receive(input, bytes, size))
        return;
    input->chunk_offset = input->file_offset;
    input_refuse(input, "the snapshot is cut short");
}

static uint32_t receive_word(Input *input)
{
    uint8_t bytes[4];
    receive_all(input, bytes, sizeof bytes);
    return little_endian(bytes);
}

static NOINLINE void receive_chunk(Input *input)
{
    input->chunk_offset = input->file_offset;
    input->next = 0;
    input->size = receive_word(input);
    if (input->size == 0 || input->size > CHUNK_SIZE)
        input_refuse(input, "the snapshot is damaged: a chunk has %zu bytes", input->size);
    input->chunk_offset = input->file_offset;
    receive_all(input, input->chunk, input->size);
    if (receive_word(input) != checksum_add(&input->checksum, input->chunk, input->size))
        input_refuse(input, "the snapshot is damaged: a chunk has the wrong checksum");
}

void input_start(Input *input)
{
    uint8_t start[sizeof signature];
    if (!receive(input, start, sizeof start) || memcmp(start, signature, sizeof start) != 0)
        input_refuse(input, "not an osecpu snapshot: no signature");
    input->chunk_offset = input->file_offset;
    uint32_t version = receive_word(input);
    if (version != SNAPSHOT_VERSION)
        input_refuse(input, "the snapshot's format is version %" PRIu32 ", and this release reads version %d",
                     version, SNAPSHOT_VERSION);
    checksum_start(&input->checksum);
}

void input_finish(Input *input)
{
    if (input->next < input->size || receive(input, input->chunk, 1))
        input_refuse(input, "the file goes on after the end of the snapshot");
}

void take_bytes(Input *input, void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        if (input->next == input->size)
            receive_chunk(input);
        part = size - done < input->size - input->next ? size - done : input->size - input->next;
        memcpy((uint8_t *)bytes + done, input->chunk + input->next, part);
        input->next += part;
    }
}

uint64_t take_word(Input *input)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += DIGIT_BITS) {
        if (UNLIKELY(input->next == input->size))
            receive_chunk(input);
        uint64_t digit = input->chunk[input->next++];
        if (UNLIKELY(shift == 63 && digit > 1))
            input_refuse(input, "a number has more than 64 bits");
        number |= digit % MORE_DIGITS << shift;
        if (digit < MORE_DIGITS)
            return number;
    }
}

int64_t take_signed(Input *input)
{
    uint64_t number = take_word(input);
    return (int64_t)(number & 1 ? ~(number >> 1) : number >> 1);
}

uint32_t take_number(Input *input, uint32_t most, const char *what)
{
    uint64_t number = take_word(input);
    if (number > most)
        input_refuse(input, "%s is %" PRIu64 ", above the limit of %" PRIu32, what, number, most);
    return (uint32_t)number;
}

/* It grows as the bytes come, so a size alone allocates nothing. */
OseBytes take_counted(Input *input, Arena *arena, uint32_t *allowance, const char *what)
{
    uint32_t size = take_number(input, *allowance, what);
    *allowance -= size;
    ByteVec bytes = {0};
    do {
        uint32_t part = size - bytes.count < CHUNK_SIZE ? size - bytes.count : CHUNK_SIZE;
        VEC_RESERVE(arena, bytes, (size_t)bytes.count + part + 1);
        take_bytes(input, bytes.items + bytes.count, part);
        bytes.count += part;
    } while (bytes.count < size);
    bytes.items[size] = 0;
    return (OseBytes){bytes.items, size};
}
