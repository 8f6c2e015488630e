- dashboard: fines
  title: Fines
  elements:
  - title: Fines by member
    model: library
    explore: loans
    fields: [borrower.name, loans.total_fines]
- dashboard: lateness
  elements:
  - explore: loans
    fields: [loans.late]
    sorts: [loans.due_week desc]
- dashboard: regulars
  elements:
  - explore: busy_members
    fields: [busy_members.loans]
