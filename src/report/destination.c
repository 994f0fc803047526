#include "report/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "store/outfile.h"

bool destination_check(const char *path, const char *database, Error *error) {
    return text_equal(path, "-") || outfile_check(path, database, error) ||
           error_wrap(error, "--out");
}

static bool write_in_place(const char *path, const Html *page) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool ok = outfile_write_all(file, page->markup.bytes, html_size(page));
    return close(file) == 0 && ok;
}

bool destination_write(const char *path, const Html *page, Error *error) {
    if (text_equal(path, "-"))
        return outfile_write_all(STDOUT_FILENO, page->markup.bytes, html_size(page)) ||
               error_failed(error, "could not write the report: %s", strerror(errno));
    struct stat old;
    bool exists = stat(path, &old) == 0;
    /* A pipe or a device takes the bytes, and is not to be replaced. */
    bool ok = exists && !S_ISREG(old.st_mode)
                  ? write_in_place(path, page)
                  : outfile_replace(path, exists ? old.st_mode & ACCESSPERMS : S_IRUSR | S_IWUSR,
                                    page->markup.bytes, html_size(page));
    if (!ok) {
        bool is_bad_path = errno == ENOENT || errno == ENOTDIR || errno == EISDIR;
        error_set(error, is_bad_path ? ERROR_INPUT : ERROR_FAILED, "could not write %s: %s", path,
                  strerror(errno));
    }
    return ok;
}
