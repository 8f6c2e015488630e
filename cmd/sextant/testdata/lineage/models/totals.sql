select state, sum({{ env_var('AMOUNT', 'amount') }}) as total from {{ ref('orders') }} group by state
