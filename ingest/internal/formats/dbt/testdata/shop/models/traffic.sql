select count(*) as visits from {{ ref('visits') }}
