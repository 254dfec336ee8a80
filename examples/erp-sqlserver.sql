-- Lets Shelfsync follow a stock table in SQL Server. See docs/integrate/erp.md#following-a-database.
--
-- NOT RUN: this follows Debezium's documentation, and the tests only feed erp-ingest records of that shape.
-- It needs the SQL Server Agent, and Debezium's SQL Server plugin on the Connect workers, which the local stack lacks.

-- 1. Run this in the seller's database. The heartbeat shows that a quiet table is still being followed.
CREATE TABLE dbo.shelfsync_heartbeat (id int PRIMARY KEY, beat_at datetime2 NOT NULL);
INSERT INTO dbo.shelfsync_heartbeat VALUES (1, SYSUTCDATETIME());
EXEC sys.sp_cdc_enable_db;
EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'stock', @role_name = NULL, @supports_net_changes = 0;
EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'shelfsync_heartbeat', @role_name = NULL, @supports_net_changes = 0;
ALTER ROLE db_datareader ADD MEMBER shelfsync;
GRANT UPDATE ON dbo.shelfsync_heartbeat TO shelfsync;

-- 2. Declare the source, which prints its connector:
--
--      shelfsync erp add trade --tenant acme --engine sqlserver --table dbo.stock --key-column id \
--        --sku-column item --quantity-column qty --warehouse main --figures gross > connector.json
--
-- 3. Add these to its `config`, and give it to Kafka Connect's POST /connectors. Change nothing else: transaction markers,
--    snapshot notices and heartbeats must all travel on the source's one topic.
--
--      "database.hostname": "erp.acme.example",
--      "database.port": "1433",
--      "database.user": "shelfsync",
--      "database.password": "${dir:/secrets:acme}",
--      "database.names": "trade",
--      "schema.history.internal.kafka.bootstrap.servers": "kafka:9092"
--
--    The connector also makes, writes and reads shelfsync.erp.ID.history, which holds the table's definition and no rows.
--
-- 1C's registers name items by binary reference and keep totals for several periods, so they seldom fit as they are. Have a
-- job keep a table of article, warehouse and quantity, and follow that. The job's delay is then part of booking an order.
