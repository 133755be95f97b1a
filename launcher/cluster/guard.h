#include "cluster/net/guard.h"
