models:
  - name: orders
    columns:
      - name: state
        data_tests:
          - not_null
          - accepted_values:
              arguments:
                values: [shipped, delivered, returned, cancelled]
              config:
                severity: warn
