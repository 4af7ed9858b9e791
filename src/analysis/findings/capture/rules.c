#include "analysis/findings/rule.h"

const KyRule ky_capture_rules[] = {NULL};
