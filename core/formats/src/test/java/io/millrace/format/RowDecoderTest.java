package io.millrace.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.chunk.Records;
import io.millrace.chunk.RowWriter;
import io.millrace.event.TemporalValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RowDecoderTest {
  @Property(seed = "1")
  void aTypedRowGivesBackItsValues(
      @ForAll long whole,
      @ForAll double real,
      @ForAll float small,
      @ForAll BigDecimal exact,
      @ForAll byte[] bytes) {
    List<Object> values =
        Arrays.asList(
            whole,
            real,
            small,
            exact,
            bytes,
            null,
            true,
            "é" + whole,
            List.of(whole, Map.of("k", real)),
            new TemporalValue(whole >> 24, 5));
    List<String> columns = IntStream.range(0, values.size()).mapToObj(String::valueOf).toList();
    Records records = new Records();
    RowWriter writer = new RowWriter(records);

    writer.beginRow();
    values.forEach(writer::add);
    writer.endRow();

    assertThat(new ArrayList<>(RowDecoder.values(columns, records.removeLast()).values()))
        .usingRecursiveComparison()
        .isEqualTo(values);
  }
}
