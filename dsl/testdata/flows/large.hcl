flow "product" { result = setproduct(range(1000), range(1000), range(1000)) } # ERROR: at most 100000 elements
flow "indent" { result = indent(9000000000, "a\nb") }                         # ERROR: at most 9999
flow "width" { result = format("%9000000000s", "a") }                         # ERROR: at most 9999
flow "widths" { result = formatlist("%.9000000000f", [1]) }                   # ERROR: at most 9999

flow "within" {
  input "names" { type = list(string) }
  result = [setproduct(input.names, range(10)), indent(2, "a\nb"), format("%9999s 1%%12345", "a"), formatlist("%5s", input.names)]
}
