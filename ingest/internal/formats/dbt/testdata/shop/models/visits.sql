select id, referrer from {{ source('raw', 'visits') }}
