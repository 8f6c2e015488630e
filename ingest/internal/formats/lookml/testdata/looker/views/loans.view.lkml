view: dated {
  extension: required
  dimension_group: due {
    type: time
    timeframes: [date, week,]
    sql: ${TABLE}.due_on ;;
  }
}

view: loans {
  extends: [dated]
  sql_table_name: @{schema}.loans ;;
  dimension: member_id {}
  dimension: fine { sql: ${TABLE}.old_fine ;; }
  dimension: is_late {
    type: yesno
    sql: ${due_date} < current_date AND returned_on IS NULL ;; # } not the end
  }
  measure: total_fines { type: sum sql: ${fine} ;; }
  measure: late { type: count filters: [is_late: "yes"] }
}

view: +loans {
  dimension: fine { sql: ${TABLE}."fine_cents" / 100 ;; }
}
