package io.millrace.system.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.dialect.CompiledSpec;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import io.millrace.source.read.Splits;
import io.millrace.system.fixtures.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The column types that JDBC has no word for. {@code make test-servers} runs it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SqlTypesIT {
  private Database postgres;
  private Database maria;

  @BeforeAll
  void start() throws Exception {
    postgres = new Database(Database.Kind.POSTGRESQL);
    maria = new Database(Database.Kind.MARIADB);
  }

  @AfterAll
  void stop() throws Exception {
    postgres.close();
    maria.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1234.5::numeric::money                 | double | 1234.5
          (-1234567.89)::numeric::money          | string | -1234567.89
          NULL::money                            | double | ''
          ARRAY[1000.5::numeric::money]          | json   | [1000.5]
          B`101`                                 | string | 101
          B`101`                                 | long   | 5
          B`0010`::varbit                        | long   | 2
          B`1`::bit(1)                           | string | true
          ARRAY[B`10`, B`011`]                   | json   | [10, 011]
          `{\\'id\\':18446744073709551557}`::jsonb | json   | {id=18446744073709551557}
          ARRAY[18446744073709551557]            | json   | [18446744073709551557]
          9007199254740993::numeric              | auto   | 9007199254740993
          4294967295::oid                        | long   | 4294967295
          `24:00`::time                          | string | 24:00:00
          `10:00+02`::timetz                     | string | 10:00:00+02
          interval `1 month 2 seconds`           | string | 1 mon 00:00:02
          ARRAY[true, false]                     | json   | [true, false]
          ARRAY[box `(1,1),(0,0)`]               | string | (1,1),(0,0)
          `<a/>`::xml                            | string | <a/>
          `10.0.0.0/8`::cidr                     | string | 10.0.0.0/8
          int4range(1, 5)                        | string | [1,5)
          ROW(1, `a`)                            | string | (1,a)
          """)
  void aPostgresValueIsKept(String value, String dimension, String stored) throws IOException {
    assertThat(read(postgres, "SELECT 1 AS ts, " + value + " AS v", dimension)).isEqualTo(stored);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BIT(64)                     | 0xFFFFFFFFFFFFFFFF   | string | 18446744073709551615
          BIT(9)                      | 257                  | long   | 257
          BIT(8)                      | 53                   | long   | 53
          BIT(8)                      | NULL                 | long   | ''
          BIT(1)                      | 1                    | string | true
          BIGINT UNSIGNED             | 9007199254740993     | auto   | 9007199254740993
          BIGINT UNSIGNED ZEROFILL    | 18446744073709551557 | auto   | 18446744073709551557
          FLOAT                       | 1234567.5            | double | 1234567.5
          INT UNSIGNED                | 4294967295           | long   | 4294967295
          TINYINT(1) UNSIGNED         | 200                  | long   | 200
          DECIMAL(6,2) ZEROFILL       | 12.5                 | double | 12.5
          TIME(3)                     | '"-838:59:59.5"'     | string | -838:59:59.500
          TIME(3)                     | '"00:00:01"'         | string | 00:00:01.000
          TIME                        | '"00:00:00"'         | string | 00:00:00
          YEAR                        | 2024                 | string | 2024
          DATE                        | '"0000-00-00"'       | string | ''
          DATETIME                    | '"0000-00-00"'       | string | ''
          DATETIME(3)                 | '"2024-03-04 10:00"' | string | 2024-03-04T10:00:00.000Z
          SET("a","b")                | 3                    | string | a,b
          INET6                       | '"::1"'              | string | ::1
          """)
  void aMariaValueIsKept(String type, String value, String dimension, String stored)
      throws Exception {
    maria.execute("CREATE OR REPLACE TABLE typed (v " + type + ")");
    maria.execute("INSERT INTO typed VALUES (" + value + ")");

    assertThat(read(maria, "SELECT 1 AS ts, v FROM typed", dimension)).isEqualTo(stored);
    assertThat(read(maria, "SELECT CAST(1 AS FLOAT) AS ts, v FROM typed", dimension))
        .as("by the binary protocol")
        .isEqualTo(stored);
  }

  @Test
  void aMariaDateWithoutAMonthIsTextOrElseNamed() throws Exception {
    maria.execute("CREATE TABLE odd (v DATE, level FLOAT)");
    maria.execute("INSERT INTO odd VALUES ('2024-00-10', 1)");

    assertThat(read(maria, "SELECT 1 AS ts, v FROM odd", "string")).isEqualTo("2024-00-10");
    assertThatThrownBy(() -> read(maria, "SELECT level AS ts, v FROM odd", "string"))
        .hasMessageContaining("cast it to CHAR");
  }

  @Test
  void anExpressionOfMariaBitsIsReadOrElseNamed() throws Exception {
    maria.execute("CREATE TABLE flags (off BIT(1), few BIT(3), many BIT(8))");
    maria.execute("INSERT INTO flags VALUES (0, 5, 5)");
    String query = "SELECT 1 AS ts, MAX(%s) AS v FROM flags";

    assertThat(read(maria, query.formatted("off"), "string")).isEqualTo("false");
    assertThat(read(maria, query.formatted("few"), "long")).isEqualTo("5");
    assertThatThrownBy(() -> read(maria, query.formatted("many"), "long"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("add + 0");
  }

  private static String read(Database database, String sql, String dimension) throws IOException {
    String spec =
        Ingested.spec(
                Ingested.JSON,
                "'dimensionsSpec':{'dimensions':[{'type':'%s','name':'v'}]}".formatted(dimension))
            .replace(
                Ingested.json("'inline','data':''"),
                Ingested.json("'sql'," + database.source(database.port(), sql)));
    Pipeline pipeline = CompiledSpec.read(spec, Path.of("")).pipeline();
    try (Splits input = new Splits(pipeline, ConnectorContext.LOCAL);
        SplitReader reader =
            input.open(input.list(SplitList.Purpose.GLANCE).splits().get(0), Chunk.Place.START)) {
      Ingested result = Ingested.chunks(pipeline, List.of(reader.next()));

      assertThat(result.rejects()).isEmpty();
      return StringUtils.substringAfter(result.rows().get(0), "v=");
    }
  }
}
