package io.millrace.dialect.addax;

import io.millrace.dialect.druid.HadoopPaths;
import io.millrace.format.csv.DelimitedFormat;
import io.millrace.format.positional.PositionalFormat;
import io.millrace.pipeline.Cast;
import io.millrace.pipeline.Format;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Addax's reader of delimited text, from any of {@link HadoopPaths}. */
public final class TextFileReader implements AddaxReader {
  @Override
  public String type() {
    return "txtfilereader";
  }

  @Override
  public Parts read(SpecNode parameter, int channels) {
    parameter.accept("compress");
    SpecNode columns = parameter.require("column");
    List<PositionalFormat.Pick> picks =
        columns.json().path(0).asText().equals("*")
            ? List.of()
            : columns.elements().stream().map(TextFileReader::pick).toList();
    boolean named = picks.stream().anyMatch(pick -> pick.name() != null);
    boolean hasHeader = parameter.optional("skipHeader").flag(false) || named;
    CsvReaderConfig csv = CsvReaderConfig.read(parameter);
    Format lines =
        new DelimitedFormat(
            csv.separator(),
            csv.quoted(),
            List.of(),
            named,
            hasHeader && !named ? 1 : 0,
            "\u0001",
            false);
    return new Parts(
        HadoopPaths.of(parameter.require("path")),
        new PositionalFormat(
            lines,
            AddaxValues.charset(parameter),
            parameter.optional("nullFormat").parseIfPresent(Function.identity()),
            csv.blanks(),
            picks,
            List.of(),
            List.of(),
            List.of()));
  }

  private static PositionalFormat.Pick pick(SpecNode column) {
    Cast cast = AddaxValues.cast(column, "format");
    if (Stream.of("index", "name", "value").filter(key -> column.get(key).isPresent()).count()
        != 1) {
      throw column.refusal("needs one of index, name and value");
    }
    return new PositionalFormat.Pick(
        (int) column.get("index").number(0, 0, Integer.MAX_VALUE),
        column.get("name").parseIfPresent(Function.identity()),
        column.get("value").parseIfPresent(cast::read),
        cast);
  }
}
