// Reads the decimal number that a kernel is given.
Int32s read_size()
{
    Int32s size = 0, digit;

    for (;;) {
        api_inkey(digit, 2);
        if (digit < '0' || digit > '9')
            return size;
        size = size * 10 + digit - '0';
    }
}
