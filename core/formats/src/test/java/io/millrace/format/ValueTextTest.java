package io.millrace.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.chunk.Records;
import io.millrace.chunk.RowWriter;
import io.millrace.event.TemporalValue;
import io.millrace.event.ValueText;
import io.millrace.pipeline.Cast;
import java.sql.Timestamp;
import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class ValueTextTest {
  @Property
  void aTimeKeepsItsGrainInARowAndItsValueAsText(
      @ForAll @LongRange(min = -2_000_000_000, max = 4_000_000_000L) long second,
      @ForAll @IntRange(max = 999_999_999) int nanos,
      @ForAll TemporalValue.Grain grain) {
    Instant time = Instant.ofEpochSecond(second, nanos);
    RowWriter row = new RowWriter(new Records());
    row.beginRow();
    row.add(TemporalValue.of(time).shownTo(grain));
    row.endRow();

    TemporalValue read =
        (TemporalValue) RowDecoder.cells(row.records().take(), Integer.BYTES, 1)[0];

    assertThat(read)
        .extracting(TemporalValue::toInstant, TemporalValue::grain)
        .containsExactly(time, grain);
    String text = ValueText.of(TemporalValue.of(time));
    assertThat(Timestamp.valueOf(text).getNanos()).isEqualTo(nanos);
    assertThat(((TemporalValue) new Cast(Cast.Type.TIMESTAMP, null).read(text)).toInstant())
        .isEqualTo(time);
  }
}
