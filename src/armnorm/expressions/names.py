"""The functions that ARM has, and sets of them that are cheap to test: each is an `int` with a bit for a function."""

from functools import lru_cache
from typing import TypeAlias

Functions: TypeAlias = int

IN_1_0 = """
    add and array base64 base64ToJson base64ToString bool buildUri cidrHost cidrSubnet coalesce concat contains
    copyIndex createArray createObject dataUri dataUriToString dateTimeAdd dateTimeFromEpoch dateTimeToEpoch deployer
    deployment distinct div empty endsWith environment equals extensionResourceId fail false filter first flatten float
    format getRoleAssignmentName greater greaterOrEquals groupBy guid if indexFromEnd indexOf int intersection items
    join json lambda lambdaVariables last lastIndexOf length less lessOrEquals like managementGroup
    managementGroupResourceId map mapValues max min mod mul newGuid not null objectKeys or padLeft parameters parseCidr
    parseUri pickZones providers range reduce reference replace resourceGroup resourceId roleDefinitions self
    shallowMerge skip sort split startsWith string sub subscription subscriptionResourceId substring take tenant
    tenantResourceId toLogicalZone toLogicalZones toLower toObject toPhysicalZone toPhysicalZones toUpper trim true
    tryGet tryIndexFromEnd union uniqueString uri uriComponent uriComponentToString utcNow variables
""".split()  # noqa: SIM905
_LOWERED = ("references", "resourceInfo")  # 2.0 has them, and conversion replaces them.
SECURE_OUTPUTS = "listOutputsWithSecureValues"

# Function names ignore case. The parser spells them one way, so that the rest of the code can compare with ==.
SPELLING = {name.lower(): name for name in (*IN_1_0, *_LOWERED, "listKeys", SECURE_OUTPUTS)}

# The functions that something searches for. The rest share a bit, because an `int` of over 30 bits is much slower.
_SEARCHED = """
    parameters variables copyIndex lambda lambdaVariables reference references resourceInfo deployment resourceGroup
    coalesce equals empty newGuid utcNow resourceId subscriptionResourceId tenantResourceId extensionResourceId
""".split()  # noqa: SIM905
ANY: Functions = -1
_OTHER, LIST, USER_DEFINED, UNKNOWN, ZONES = 1, 2, 4, 8, 16
_OWN_BITS = {name: 32 << position for position, name in enumerate(_SEARCHED)}
_BITS = {name: ZONES if name.startswith(("toLogicalZone", "toPhysicalZone")) else _OTHER for name in IN_1_0} | _OWN_BITS


@lru_cache(maxsize=4096)
def function_bit(name: str) -> Functions:
    """Every `list*` function has the same bit. So has every user-defined one, and every unknown one."""
    return _BITS.get(name) or (USER_DEFINED if "." in name else LIST if name[:4].lower() == "list" else UNKNOWN)


def functions(*names: str) -> Functions:
    return sum(_OWN_BITS[name] for name in set(names))


PARAMETERS, VARIABLES, COPY_INDEXES = functions("parameters"), functions("variables"), functions("copyIndex")
LAMBDAS = functions("lambda", "lambdaVariables")
# ARM answers these by asking a resource provider.
READS = functions("reference", "references") | LIST
LATE = READS | ZONES  # These run during the deployment, so no condition may call them.
