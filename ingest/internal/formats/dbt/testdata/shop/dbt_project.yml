name: shop
profile: shop
flags:
  send_anonymous_usage_stats: false
on-run-start:
  - create table if not exists raw_orders as select * from (values (1, 10), (1, 20), (2, 5)) as t (id, amount)
  - create table if not exists raw_visits as select 1 as id, timestamp '2020-01-02 03:04:05' as loaded_at
