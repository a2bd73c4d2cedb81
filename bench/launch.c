/* launch.c - runs a command, and writes its CPU seconds and peak resident KiB to a file.
 *
 * A child inherits its parent's peak memory, so the parent must be much smaller than Python. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int count, char **arguments)
{
    if (count < 3) {
        fputs("usage: launch REPORT COMMAND...\n", stderr);
        return 2;
    }
    pid_t child = fork();
    if (child == 0) {
        execvp(arguments[2], arguments + 2);
        perror(arguments[2]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    FILE *report = fopen(arguments[1], "w");
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || report == NULL) {
        perror("launch");
        return 2;
    }
    fprintf(report, "%.6f %ld\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
    fclose(report);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
