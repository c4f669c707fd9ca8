package io.millrace.format.positional;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.millrace.chunk.Header;
import io.millrace.event.Field;
import io.millrace.event.Row;
import io.millrace.event.TemporalValue;
import io.millrace.format.Lines;
import io.millrace.format.csv.DelimitedBoundaries;
import io.millrace.format.csv.DelimitedFormat;
import io.millrace.format.csv.RecordSplitter;
import io.millrace.pipeline.Sink;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class LineWriterTest {
  @Property
  void fastCsvAndTheSplitterReadBackWhatWasWritten(
      @ForAll("rows") List<List<String>> rows, @ForAll("separators") String separator)
      throws IOException {
    LineWriter writer = new LineWriter(new Sink.TextStyle(separator, true, "", null));
    List<Row> lines = rows.stream().<Row>map(row -> writer.write(fields(row), row.size())).toList();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Row.Line.write(lines, out);

    assertThat(
            CsvReader.builder()
                .fieldSeparator(separator)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .ofCsvRecord(out.toString(UTF_8))
                .stream()
                .map(record -> record.getFields()))
        .containsExactlyElementsOf(rows);
    assertThat(split(out.toByteArray(), separator)).isEqualTo(rows);
    assertThat(Lines.count(out.toByteArray(), 0, out.size()))
        .isEqualTo(out.toString(UTF_8).lines().count());
  }

  @Test
  void aNumberOrTimeThatHoldsTheSeparatorIsQuoted() {
    Field[] row = fields(List.of(-1L, new TemporalValue(500, 0), new BigDecimal("1E-7")));

    assertThat(new LineWriter(new Sink.TextStyle("-", true, "", null)).write(row, 3).text())
        .isEqualTo("\"-1\"-\"1970-01-01 00:00:00.5\"-0.0000001\n");
  }

  @Provide
  Arbitrary<List<List<String>>> rows() {
    return Arbitraries.strings()
        .withChars("ab0,;\"\r\n é§")
        .ofMaxLength(20)
        .list()
        .ofMinSize(2)
        .ofMaxSize(40)
        .list()
        .ofMaxSize(20);
  }

  @Provide
  Arbitrary<String> separators() {
    return Arbitraries.of(",", ";", "0", "§");
  }

  private static Field[] fields(List<?> values) {
    Field[] fields = values.stream().map(value -> new Field("")).toArray(Field[]::new);
    IntStream.range(0, fields.length).forEach(i -> fields[i].set(values.get(i)));
    return fields;
  }

  private static List<List<String>> split(byte[] text, String separator) {
    RecordSplitter cells =
        new RecordSplitter(
            text,
            new Header(separator, List.of(), false),
            new DelimitedFormat(separator, true, List.of(), false, 0, "|", false));
    List<List<String>> rows = new ArrayList<>();
    for (int at = 0, end; at < text.length; at = end + 1) {
      end = new DelimitedBoundaries(separator, true).recordEnd(text, at, text.length);
      cells.split(at, end);
      rows.add(
          IntStream.range(0, cells.cellCount())
              .mapToObj(i -> new String(cells.bytes(), cells.start(i), cells.length(i), UTF_8))
              .toList());
    }
    return rows;
  }
}
