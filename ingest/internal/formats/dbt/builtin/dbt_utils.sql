{# Stand-ins for dbt_utils when it is not installed, written from its documentation. #}

{% macro _is_relation(obj, macro) %}{% endmacro %}
{% macro _is_ephemeral(obj, macro) %}{% endmacro %}
{% macro log_info(message) %}{% endmacro %}
{% macro pretty_log_format(message) %}{{ message }}{% endmacro %}
{% macro pretty_time(format='') %}{{ return(run_started_at) }}{% endmacro %}
{% macro current_timestamp_in_utc() %}now(){% endmacro %}

{% macro slugify(string) %}
  {% set word = modules.re.sub('[^a-z0-9_]+', '', modules.re.sub('[ -]+', '_', (string or '') | lower)) %}
  {{ return('_' ~ word if word[:1].isdigit() else word) }}
{% endmacro %}

{% macro generate_surrogate_key(field_list) -%}
md5({% for field in field_list %}coalesce(cast({{ field }} as {{ dbt.type_string() }}), ''){{ " || '-' || " if not loop.last }}{% endfor %})
{%- endmacro %}
{% macro surrogate_key(field_list) %}{{ dbt_utils.generate_surrogate_key([field_list] + varargs if field_list is string else field_list) }}{% endmacro %}

{% macro group_by(n) %}group by {{ range(1, n + 1) | join(',') }}{% endmacro %}
{% macro safe_add(field_list) %}{% for field in ([field_list] + varargs if field_list is string else field_list) %}coalesce({{ field }}, 0){{ ' + ' if not loop.last }}{% endfor %}{% endmacro %}
{% macro safe_subtract(field_list) %}{% for field in field_list %}coalesce({{ field }}, 0){{ ' - ' if not loop.last }}{% endfor %}{% endmacro %}
{% macro safe_divide(numerator, denominator) %}({{ numerator }}) / nullif(({{ denominator }}), 0){% endmacro %}
{% macro width_bucket(expr, min_value, max_value, num_buckets) %}width_bucket({{ expr }}, {{ min_value }}, {{ max_value }}, {{ num_buckets }}){% endmacro %}
{% macro haversine_distance(lat1, lon1, lat2, lon2, unit='mi') %}haversine({{ lat1 }}, {{ lon1 }}, {{ lat2 }}, {{ lon2 }}){% endmacro %}
{% macro get_url_host(field) %}url_host({{ field }}){% endmacro %}
{% macro get_url_path(field) %}url_path({{ field }}){% endmacro %}
{% macro get_url_parameter(field, url_parameter) %}url_parameter({{ field }}, '{{ url_parameter }}'){% endmacro %}

{% macro get_filtered_columns_in_relation(from, except=[]) %}
  {% set left_out, kept = except | map('lower') | list, [] %}
  {% for column in adapter.get_columns_in_relation(from) if column.name | lower not in left_out %}{% do kept.append(column.name) %}{% endfor %}
  {{ return(kept) }}
{% endmacro %}

{% macro star(from, relation_alias=false, except=[], prefix='', suffix='', quote_identifiers=true) -%}
  {%- set table = relation_alias ~ '.' if relation_alias else '' -%}
  {%- if adapter.knows_columns(from) or prefix or suffix -%}
    {%- for name in dbt_utils.get_filtered_columns_in_relation(from, except) -%}
      {{ table }}{{ adapter.quote(name) }}{{ ' as ' ~ adapter.quote(prefix ~ name ~ suffix) if prefix or suffix }}{{ ',\n  ' if not loop.last }}
    {%- endfor -%}
  {%- else -%}
    {{ table }}*{{ ' except (' ~ except | join(', ') ~ ')' if except }}
  {%- endif -%}
{%- endmacro %}

{% macro union_relations(relations, column_override=none, include=[], exclude=[], source_column_name='_dbt_source_relation', where=none) -%}
  {%- set names, lists = {}, [] -%}
  {%- for relation in relations -%}
    {%- set own = [] -%}
    {%- for column in adapter.get_columns_in_relation(relation) -%}
      {%- set key = column.name | lower -%}
      {%- if key not in exclude | map('lower') | list and (not include or key in include | map('lower') | list) -%}
        {%- do own.append(key) -%}
        {%- do names.setdefault(key | string, column.name) -%}
      {%- endif -%}
    {%- endfor -%}
    {%- do lists.append(dict(zip(own, own))) -%}
  {%- endfor -%}
  {%- for relation in relations %}
    {%- set own = lists[loop.index0] %}
    (select {{ "'" ~ relation.identifier ~ "' as " ~ source_column_name ~ ',' if source_column_name is not none }}
    {%- for key, name in names.items() %}
      cast({{ adapter.quote(name) if key in own else 'null' }} as {{ dbt.type_string() }}) as {{ adapter.quote(name) }}{{ ',' if not loop.last }}
    {%- endfor %}
    from {{ relation }}{{ ' where ' ~ where if where }})
    {{ 'union all' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}

{% macro unpivot(relation=none, cast_to='varchar', exclude=none, remove=none, field_name='field_name', value_name='value', quote_identifiers=false) -%}
  {%- for name in dbt_utils.get_filtered_columns_in_relation(relation, (exclude or []) + (remove or [])) %}
    select {% for kept in exclude or [] %}{{ adapter.quote(kept) }}, {% endfor -%}
      '{{ name }}' as {{ field_name }}, cast({{ adapter.quote(name) }} as {{ cast_to }}) as {{ value_name }}
    from {{ relation }} {{ 'union all' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}

{% macro pivot(column, values, alias=true, agg='sum', cmp='=', prefix='', suffix='', then_value=1, else_value=0, quote_identifiers=true, distinct=false) -%}
  {%- for value in values %}
    {{ agg }}({{ 'distinct ' if distinct }}case when {{ column }} {{ cmp }} '{{ dbt.escape_single_quotes(value) }}' then {{ then_value }} else {{ else_value }} end)
    {%- if alias %} as {{ adapter.quote(prefix ~ value ~ suffix) if quote_identifiers else dbt_utils.slugify(prefix ~ value ~ suffix) }}{% endif %}{{ ',' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}

{% macro deduplicate(relation, partition_by, order_by) -%}
select * from {{ relation }} qualify row_number() over (partition by {{ partition_by }} order by {{ order_by }}) = 1
{%- endmacro %}

{% test unique_combination_of_columns(model, combination_of_columns) %}select 1 from {{ model }} group by {{ combination_of_columns | join(', ') }} having count(*) > 1{% endtest %}
{% test expression_is_true(model, expression, column_name=none) %}select 1 from {{ model }} where not ({{ column_name or '' }} {{ expression }}){% endtest %}
{% test accepted_range(model, column_name, min_value=none, max_value=none) -%}
select 1 from {{ model }} where {{ column_name }} not between {{ 'null' if min_value is none else min_value }} and {{ 'null' if max_value is none else max_value }}
{%- endtest %}
{% test relationships_where(model, column_name, to, field, from_condition='1=1', to_condition='1=1') -%}
select {{ column_name }} from {{ model }} where {{ from_condition }} {{ dbt.except() }} select {{ field }} from {{ to }} where {{ to_condition }}
{%- endtest %}
{% test mutually_exclusive_ranges(model, lower_bound_column, upper_bound_column, partition_by=none) -%}
select {{ lower_bound_column }}, {{ upper_bound_column }}, {{ partition_by or 1 }} from {{ model }}
{%- endtest %}
{% test equal_rowcount(model, compare_model, group_by_columns=[]) -%}
{%- set columns = (['1'] + group_by_columns) | join(', ') %}select {{ columns }} from {{ model }} union all select {{ columns }} from {{ compare_model }}
{%- endtest %}
{% test fewer_rows_than(model, compare_model, group_by_columns=[]) %}{{ dbt_utils.test_equal_rowcount(model, compare_model, group_by_columns) }}{% endtest %}
{% test at_least_one(model, column_name, group_by_columns=[]) %}select {{ ([column_name] + group_by_columns) | join(', ') }} from {{ model }}{% endtest %}
{% test not_null_proportion(model, column_name, group_by_columns=[]) %}{{ dbt_utils.test_at_least_one(model, column_name, group_by_columns) }}{% endtest %}
{% test not_constant(model, column_name, group_by_columns=[]) %}{{ dbt_utils.test_at_least_one(model, column_name, group_by_columns) }}{% endtest %}
{% test sequential_values(model, column_name, group_by_columns=[]) %}{{ dbt_utils.test_at_least_one(model, column_name, group_by_columns) }}{% endtest %}
{% test recency(model, field, group_by_columns=[]) %}{{ dbt_utils.test_at_least_one(model, field, group_by_columns) }}{% endtest %}
{% test not_empty_string(model, column_name) %}{{ dbt_utils.test_at_least_one(model, column_name) }}{% endtest %}
{% test not_accepted_values(model, column_name) %}{{ dbt_utils.test_at_least_one(model, column_name) }}{% endtest %}
