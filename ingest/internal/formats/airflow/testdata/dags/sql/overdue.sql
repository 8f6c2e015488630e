INSERT INTO {{ params.schema }}.overdue (loan_id, due_on)
SELECT loan_id, due_on
FROM {{ params.schema }}.loans
WHERE due_on < '{{ ds }}'
