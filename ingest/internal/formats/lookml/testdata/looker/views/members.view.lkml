view: members {
  sql_table_name: {% if _user_attributes['old'] %} lib.old_members {% else %} lib.members {% endif %} ;;
  dimension: id { primary_key: yes }
  dimension: name { html: <b>{{ value }}</b> ;; }
}

view: busy_members {
  derived_table: {
    sql:
      SELECT member_id, count(loan_id) AS loans
      FROM ${loans.SQL_TABLE_NAME}
      WHERE {% condition branch %} branch {% endcondition %}
      GROUP BY 1 ;;
  }
  filter: branch { type: string }
  dimension: loans { type: number }
}
