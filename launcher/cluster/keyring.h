#include "cluster/net/keyring.h"
