-- Up Migration

-- Such a share is most of the stock, and other targets show some of the same units.
ALTER TABLE catalog.stock_shares ADD overlapping boolean NOT NULL DEFAULT false;
