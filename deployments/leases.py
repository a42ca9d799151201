"""Freeing the slots that a killed Prefect server left taken.

Prefect counts a slot in its database, and stores the slot's lease in a second step. If the server dies between the two,
no lease ever expires to free that slot. A deployment with a limit of one run would then never run again.
"""

import sys
from collections import Counter
from uuid import UUID

from prefect.server.concurrency.lease_storage import get_concurrency_lease_storage
from prefect.server.concurrency.lease_storage.filesystem import ConcurrencyLeaseStorage as LeaseFiles
from prefect.server.database import PrefectDBInterface
from prefect.server.database.orm_models import ConcurrencyLimitV2 as Limit
from prefect.server.database.orm_models import Deployment, Flow
from sqlalchemy import select

from folioflow.config.operations import ALL_LIMITS


async def recount_slots(database: PrefectDBInterface) -> None:
    """Set the taken slots of our limits to what their leases hold. No request may be served meanwhile.

    Other limits on the server are left alone, because their slots need not have leases.
    """
    leased = await _leased_slots()
    of_deployments = select(Deployment.concurrency_limit_id).join(Flow).where(Flow.name.startswith("folioflow-"))
    ours = select(Limit).where(Limit.name.in_(ALL_LIMITS) | Limit.id.in_(of_deployments))
    async with database.session_context(begin_transaction=True) as session:
        for limit in await session.scalars(ours):
            limit.active_slots = leased[limit.id]


def unlock_leases() -> None:
    """Remove a dead server's lock. It names a process ID, which in a restarted container is the new server's own."""
    (LeaseFiles().storage_path / "expirations.lock").unlink(missing_ok=True)


async def _leased_slots() -> Counter[UUID]:
    storage = get_concurrency_lease_storage()
    # Prefect is about to free the slots of expired leases, so they count too. This order misses none that expires now.
    active = await storage.read_active_lease_ids(limit=sys.maxsize)
    expired = await storage.read_expired_lease_ids(limit=sys.maxsize)
    slots: Counter[UUID] = Counter()
    for lease_id in {*active, *expired}:
        if (lease := await storage.read_lease(lease_id)) and lease.metadata:
            slots.update(dict.fromkeys(lease.resource_ids, lease.metadata.slots))
    return slots
