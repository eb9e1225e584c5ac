bootstrap: kafka:19092
pools: [default]
