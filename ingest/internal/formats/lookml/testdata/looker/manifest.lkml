project_name: "library"
constant: schema { value: "lib" }
