// What the three tools share: they read the file of argument 1 as tokens, and write that of argument 2.

#define MOST_OUTPUT (8 << 20)
#define SOURCE source, source_size // as an array argument

Int8u *source, *output = malloc(MOST_OUTPUT);
Int32s source_size, output_size = 0, line = 1;

junkApi_fileRead(source_size, source, 1);
if (source_size >= 3 && equal(source, 3, "\xEF\xBB\xBF", 3)) { // a byte order mark
    source += 3;
    source_size -= 3;
}

void fail(Int8u *cause)
{
    api_printf("line %d: %s\n", line, cause);
    api_exit(1);
}

void write_output() { junkApi_fileWrite(2, output_size, output); }

void put(Int8u text[])
{
    if (len(text) > MOST_OUTPUT - output_size)
        fail("the output is larger than 8 MiB");
    copy(output + output_size, text);
    output_size += len(text);
}

Int32s equal(Int8u a[], Int8u b[])
{
    Int32s i = 0;
    while (i < len(a) && i < len(b) && a[i] == b[i])
        i++;
    return i == len(a) && i == len(b);
}

Int32s byte_at(Int8u text[], Int32s at) { return at < len(text) ? text[at] : -1; }

Int32s is_word_byte(Int32s byte)
{
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || (byte >= '0' && byte <= '9') || byte == '_';
}

Int32s is_comment(Int8u text[], Int32s at)
{
    return byte_at(text, at) == '/' && byte_at(text, at + 1) == '/';
}

// Stays on the line.
Int32s skip_blanks(Int8u text[], Int32s at)
{
    while (at < len(text) && text[at] <= ' ' && text[at] != '\n')
        at++;
    return at;
}

// A token is a word, quoted text, a comment, or any other one byte.
Int32s token_end(Int8u text[], Int32s at)
{
    Int32s first = byte_at(text, at), end = at + 1;

    if (is_comment(text, at)) {
        while (end < len(text) && text[end] != '\n')
            end++;
    } else if (first == '"' || first == '\'') {
        while (byte_at(text, end) != first) {
            end += byte_at(text, end) == '\\' ? 2 : 1;
            if (end >= len(text) || text[end - 1] == '\n')
                fail("this quote is not closed");
        }
        end++;
    } else if (is_word_byte(first)) {
        while (is_word_byte(byte_at(text, end)))
            end++;
    }
    return end;
}
