/* Stands in for set_file.c in a build without json-c. */
#include "config/set_file.h"

bool ky_set_file_read(const char *path, KyCollectorSet *set, KyError *error)
{
    (void)set;
    ky_error_set(error, KY_ERROR_UNSUPPORTED,
                 "this Kymo was built without set files (json-c); use flags or a built-in set");
    ky_error_prefix(error, "cannot read %s", path);
    return false;
}
