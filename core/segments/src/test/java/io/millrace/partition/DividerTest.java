package io.millrace.partition;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.InjectableValues;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.TreeRangeSet;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Partitioning;
import io.millrace.columns.Schema;
import io.millrace.columns.Tables;
import io.millrace.segment.Shard;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.druid.jackson.DefaultObjectMapper;
import org.apache.druid.timeline.partition.ShardSpec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DividerTest {
  private static final ObjectMapper DRUID =
      new DefaultObjectMapper()
          .setInjectableValues(
              new InjectableValues.Std().addValue(ObjectMapper.class, new DefaultObjectMapper()));
  private static final int TEXT = Schema.FIRST_DIMENSION;

  private record Written(List<List<Object>> rows, Shard shard) {}

  @Provide
  Arbitrary<Partitioning> partitionings() {
    return Arbitraries.<Partitioning>of(
            new Partitioning.Hashed(List.of("text"), 0),
            new Partitioning.Hashed(List.of("text"), 3),
            new Partitioning.Hashed(List.of(), 0),
            new Partitioning.Hashed(List.of("tags"), 2),
            new Partitioning.Ranged(List.of("text"), true),
            new Partitioning.Ranged(List.of("text", "absent"), false),
            new Partitioning.Ranged(List.of("long"), false))
        .injectNull(0.2);
  }

  @Provide
  Arbitrary<List<List<Object>>> tables() {
    return Tables.tables();
  }

  @Property(seed = "1", tries = 200)
  void eachKeyIsInOneSegmentThatDruidWouldNotSkip(
      @ForAll("tables") List<List<Object>> table,
      @ForAll("partitionings") Partitioning partitioning,
      @ForAll boolean tight)
      throws IOException {
    List<Written> segments = divide(table, partitioning, tight ? 40 : 10_000);

    assertThat(HashMultiset.create(Iterables.concat(Lists.transform(segments, Written::rows))))
        .isEqualTo(HashMultiset.create(Tables.rolledUp(table)));
    for (Written segment : segments) {
      assertThat(segment.rows.size())
          .isLessThanOrEqualTo(tight ? 40 : partitioning == null ? 100 : 10_000);
      for (List<Object> row : segment.rows) {
        for (int column : List.of(TEXT, TEXT + 1, TEXT + 4)) {
          Stream<?> values =
              row.get(column) instanceof List<?> list ? list.stream() : Stream.of(row.get(column));
          values
              .filter(Objects::nonNull)
              .forEach(
                  value ->
                      assertThat(mayHold(segment, Tables.SCHEMA.name(column), value.toString()))
                          .isTrue());
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void druidSkipsAllButOneOfEvenSegments(boolean hashed) throws IOException {
    List<List<Object>> table = new ArrayList<>();
    for (List<Object> row : Tables.table(new Random(1), 1_000, 50)) {
      table.add(new ArrayList<>(row));
      Iterables.getLast(table).set(TEXT, "😀" + table.size());
    }

    List<Written> segments =
        divide(
            table,
            hashed
                ? new Partitioning.Hashed(List.of("text"), 0)
                : new Partitioning.Ranged(List.of("text"), false),
            10_000);

    assertThat(segments)
        .hasSize(10)
        .allSatisfy(segment -> assertThat(segment.rows.size()).isBetween(70, 130));
    assertThat(segments.stream().filter(segment -> mayHold(segment, "text", "😀555"))).hasSize(1);
  }

  private static boolean mayHold(Written segment, String dimension, String value) {
    ObjectNode json = segment.shard == null ? Shard.numbered(0, 1) : segment.shard.druidSpec(0, 1);
    return DRUID
        .convertValue(json, ShardSpec.class)
        .possibleInDomain(Map.of(dimension, TreeRangeSet.create(List.of(Range.singleton(value)))));
  }

  private static List<Written> divide(
      List<List<Object>> table, Partitioning partitioning, long budgetRows) throws IOException {
    List<Written> segments = new ArrayList<>();
    try (ScratchFile scratch = new ScratchFile(Path.of("target"))) {
      List<EncodedBlock> blocks =
          Lists.partition(table, 70).stream()
              .map(part -> scratch.keep(Tables.block(Tables.SCHEMA, part)))
              .toList();
      new Divider(
              scratch,
              new MemoryBudget(budgetRows, 1 << 20, 0, budgetRows < 100 ? 4_000 : 1 << 20),
              100,
              (rows, shard) -> segments.add(new Written(Tables.values(rows), shard)))
          .divide(blocks, partitioning);
    }
    return segments;
  }
}
