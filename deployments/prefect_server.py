"""Prefect's command line, with our corrections to how its server uses the database."""

from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager

from prefect.server.database import PrefectDBInterface
from prefect.server.database.configurations import SQLITE_BEGIN_MODE, AioSqliteConfiguration
from prefect.server.database.dependencies import set_database_config, set_interface_class
from prefect.server.utilities.database import get_dialect
from prefect.settings import PREFECT_API_DATABASE_CONNECTION_URL
from sqlalchemy.ext.asyncio import AsyncSession, AsyncSessionTransaction

from folioflow.deployments.leases import recount_slots, unlock_leases


class ImmediateSqlite(AioSqliteConfiguration):
    """Takes the write lock when a transaction begins, where SQLite does wait for it.

    Prefect begins most transactions as DEFERRED. If such a transaction reads, another connection commits, and the first
    one then writes, SQLite fails it at once without waiting, and the API answers 503. Workers write on every poll, so
    this is common on a busy machine. Prefect's Python client retries; the forms of the UI do not.
    """

    @asynccontextmanager
    async def begin_transaction(
        self, session: AsyncSession, with_for_update: bool = False
    ) -> AsyncGenerator[AsyncSessionTransaction, None]:
        async with super().begin_transaction(session, with_for_update=True) as transaction:
            await session.connection()
            # A second session that is opened from here only to read must not wait for this one's lock.
            SQLITE_BEGIN_MODE.set("DEFERRED")
            yield transaction


class RecoveringDatabase(PrefectDBInterface):
    async def create_db(self) -> None:
        """Prefect calls this at every start, before it serves requests or runs its services."""
        await super().create_db()
        unlock_leases()
        await recount_slots(self)


def _main() -> None:
    from prefect.cli import app

    url = PREFECT_API_DATABASE_CONNECTION_URL.value()
    if get_dialect(url).name == "sqlite":
        set_database_config(ImmediateSqlite(connection_url=url))
    set_interface_class(RecoveringDatabase)
    app()


if __name__ == "__main__":
    _main()
