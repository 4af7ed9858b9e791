#include "analysis/findings/rule.h"

const KyRule ky_wait_rules[] = {NULL};
