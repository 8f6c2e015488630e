{# Stand-ins for the tests of dbt_expectations when it is not installed, written from its documentation. #}

{% macro column_test(model, column_name=none) -%}
select {{ ([column_name or 1] + (kwargs.get('group_by') or [])) | join(', ') }} from {{ model }} where {{ kwargs.get('row_condition') or 'true' }}
{%- endmacro %}

{% macro column_pair_test(model, column_A, column_B) %}{{ dbt_expectations.column_test(model, column_A ~ ', ' ~ column_B, **kwargs) }}{% endmacro %}
