connection: "warehouse"
include: "/views/*.view"

# explore: commented_out {}
explore: loans {
  label: "Loans, \"all\" # of them"
  join: borrower {
    from: members
    sql_on: ${loans.member_id} = ${borrower.id} ;;
  }
}
explore: busy_members {}
