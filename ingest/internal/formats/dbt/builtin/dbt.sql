{# Stand-ins for dbt's own macros, written from its documentation. #}

{% macro generate_database_name(custom_database_name=none, node=none) %}{{ custom_database_name or target.database }}{% endmacro %}
{% macro generate_schema_name(custom_schema_name=none, node=none) %}{{ target.schema }}{{ '_' ~ custom_schema_name if custom_schema_name }}{% endmacro %}
{% macro generate_schema_name_for_env(custom_schema_name, node) %}{{ custom_schema_name if custom_schema_name and target.name == 'prod' else target.schema }}{% endmacro %}
{% macro generate_alias_name(custom_alias_name=none, node=none) %}{{ custom_alias_name or node.name ~ ('_v' ~ node.version | replace('.', '_') if node.version) }}{% endmacro %}

{% macro load_relation(relation) %}{{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) }}{% endmacro %}
{% macro load_cached_relation(relation) %}{{ return(dbt.load_relation(relation)) }}{% endmacro %}
{% macro get_columns_in_relation(relation) %}{{ return(adapter.get_columns_in_relation(relation)) }}{% endmacro %}
{% macro should_full_refresh() %}{{ return(not is_incremental()) }}{% endmacro %}

{% macro type_string() %}{{ 'string' if target.type in ('bigquery', 'databricks', 'spark') else 'TEXT' }}{% endmacro %}
{% macro type_timestamp() %}timestamp{% endmacro %}
{% macro type_float() %}float{% endmacro %}
{% macro type_numeric() %}numeric(28,6){% endmacro %}
{% macro type_bigint() %}bigint{% endmacro %}
{% macro type_int() %}integer{% endmacro %}
{% macro type_boolean() %}boolean{% endmacro %}

{% macro current_timestamp() %}now(){% endmacro %}
{% macro current_timestamp_backcompat() %}now(){% endmacro %}
{% macro current_timestamp_in_utc_backcompat() %}now(){% endmacro %}
{% macro snapshot_get_time() %}now(){% endmacro %}
{% macro date(year, month, day) %}cast('{{ '%04d-%02d-%02d' % (year, month, day) }}' as date){% endmacro %}
{% macro dateadd(datepart, interval, from_date_or_timestamp) %}({{ from_date_or_timestamp }} + ({{ interval }}) * (interval '1 {{ datepart | trim("'") }}')){% endmacro %}
{% macro datediff(first_date, second_date, datepart) %}datediff('{{ datepart | trim("'") }}', {{ first_date }}, {{ second_date }}){% endmacro %}
{% macro date_trunc(datepart, date) %}date_trunc('{{ datepart | trim("'") }}', {{ date }}){% endmacro %}
{% macro last_day(date, datepart) %}last_day({{ date }}, '{{ datepart | trim("'") }}'){% endmacro %}
{% macro generate_series(upper_bound) %}select 1 as generated_number{% endmacro %}
{% macro date_spine(datepart, start_date, end_date) -%}
select * from (select {{ start_date }} as date_{{ datepart }}) spine where date_{{ datepart }} < {{ end_date }}
{%- endmacro %}

{% macro except() %}except{{ ' distinct' if target.type == 'bigquery' }}{% endmacro %}
{% macro intersect() %}intersect{{ ' distinct' if target.type == 'bigquery' }}{% endmacro %}
{% macro cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}
{% macro safe_cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}
{% macro cast_bool_to_text(field) %}cast({{ field }} as {{ dbt.type_string() }}){% endmacro %}
{% macro equals(expr1, expr2) %}(({{ expr1 }}) is not distinct from ({{ expr2 }})){% endmacro %}

{% macro concat(fields) %}{{ fields | join(' || ') }}{% endmacro %}
{% macro hash(field) %}md5(cast({{ field }} as {{ dbt.type_string() }})){% endmacro %}
{% macro length(expression) %}length({{ expression }}){% endmacro %}
{% macro position(substring_text, string_text) %}strpos({{ string_text }}, {{ substring_text }}){% endmacro %}
{% macro replace(field, old_chars, new_chars) %}replace({{ field }}, {{ old_chars }}, {{ new_chars }}){% endmacro %}
{% macro right(string_text, length_expression) %}right({{ string_text }}, {{ length_expression }}){% endmacro %}
{% macro split_part(string_text, delimiter_text, part_number) %}split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }}){% endmacro %}
{% macro string_literal(value) %}'{{ value }}'{% endmacro %}
{% macro escape_single_quotes(expression) %}{{ expression | replace("'", "''") }}{% endmacro %}

{% macro any_value(expression) %}any_value({{ expression }}){% endmacro %}
{% macro bool_or(expression) %}bool_or({{ expression }}){% endmacro %}
{% macro listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
string_agg({{ measure }}, {{ delimiter_text }} {{ order_by_clause or '' }})
{%- endmacro %}
{% macro array_construct(inputs=[], data_type=none) %}array_construct({{ inputs | join(', ') }}){% endmacro %}
{% macro array_append(array, new_element) %}array_append({{ array }}, {{ new_element }}){% endmacro %}
{% macro array_concat(array_1, array_2) %}array_cat({{ array_1 }}, {{ array_2 }}){% endmacro %}

{% macro get_where_subquery(relation) %}
  {% set where = config.get('where') %}
  {{ return('(select * from ' ~ relation ~ ' where ' ~ where ~ ') dbt_subquery' if where else relation) }}
{% endmacro %}

{% test not_null(model, column_name) %}select {{ column_name }} from {{ model }} where {{ column_name }} is null{% endtest %}
{% test unique(model, column_name) %}select {{ column_name }} from {{ model }} group by {{ column_name }} having count(*) > 1{% endtest %}
{% test accepted_values(model, column_name) %}select {{ column_name }} from {{ model }} group by {{ column_name }}{% endtest %}
{% test relationships(model, column_name, to, field) -%}
select {{ column_name }} from {{ model }} except {{ 'distinct' if target.type == 'bigquery' }} select {{ field }} from {{ to }}
{%- endtest %}
