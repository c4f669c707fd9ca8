package io.millrace.druid.reader;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.millrace.dialect.CompiledSpec;
import io.millrace.source.Stored;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DifferentialTest {
  private static final int SPECS = Integer.getInteger("specs", 500);

  @Test
  void madeUpSpecsGiveDruidsRows(@TempDir Path scratch) throws IOException {
    SoftAssertions softly = new SoftAssertions();
    long rows = 0;
    for (int seed = 0; seed < SPECS; seed++) {
      ObjectNode spec = new SpecMaker(new Random(seed)).spec();

      DruidIngestion druid = new DruidIngestion(spec, scratch);
      Stored ours = Stored.of(CompiledSpec.read(spec.toString(), scratch).pipeline());

      Multiset<String> expected = comparable(druid.rows);
      Multiset<String> found = comparable(ours.rows());
      softly
          .assertThat(Iterables.limit(Multisets.difference(found, expected), 2).toString())
          .as("seed %d: %s", seed, spec.get("dataSchema"))
          .isEqualTo(Iterables.limit(Multisets.difference(expected, found), 2).toString());
      softly
          .assertThat(List.of((long) ours.rejects().size(), ours.filtered()))
          .as("seed %d: %s", seed, ours.rejects())
          .isEqualTo(List.of((long) druid.rejected, (long) druid.filtered));
      rows += found.size();
    }
    softly.assertThat(rows).isGreaterThan(5L * SPECS);
    softly.assertAll();
  }

  private static Multiset<String> comparable(List<Map<String, Object>> rows) {
    return HashMultiset.create(Lists.transform(rows, DifferentialTest::canonical));
  }

  /** Numbers compare by value, and keys in any order. */
  private static String canonical(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(each -> each.getKey() + "=" + canonical(each.getValue()))
          .sorted()
          .collect(Collectors.joining(", ", "{", "}"));
    }
    if (value instanceof List<?> list) {
      return Lists.transform(list, DifferentialTest::canonical).toString();
    }
    return value instanceof Number number
        ? BigDecimal.valueOf(number.doubleValue()).stripTrailingZeros().toPlainString()
        : value instanceof String ? "'" + value + "'" : String.valueOf(value);
  }
}
