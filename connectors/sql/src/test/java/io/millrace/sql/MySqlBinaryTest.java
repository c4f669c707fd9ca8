package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlBinaryTest {
  /** The second of each pair is what the text protocol sends, which stored pulls have hashed. */
  @ParameterizedTest
  @CsvSource({"1234567.5, 1234570", "0.1, 0.1", "-3.14159265, -3.14159", "1e30, 1e30", "0, 0"})
  void aKeyIsHashedAsItsSixDigits(float whole, float asText) {
    assertThat(MySqlBinary.shortened(whole)).isEqualTo(asText);
  }
}
