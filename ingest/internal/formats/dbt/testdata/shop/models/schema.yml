# One of each fault: raw_visits is stale, visits selects a column that does not
# exist, and orders has a duplicate key.
sources:
  - name: raw
    schema: main
    tables:
      - name: orders
        identifier: raw_orders
      - name: visits
        identifier: raw_visits
        config:
          loaded_at_field: loaded_at
          freshness:
            warn_after: {count: 12, period: hour}
            error_after: {count: 1, period: day}

models:
  - name: orders
    columns:
      - name: order_id
        data_tests: [unique, not_null]

exposures:
  - name: sales_overview
    type: dashboard
    owner: {name: Sales Team, email: sales@example.com}
    depends_on: [ref('orders'), ref('traffic')]
