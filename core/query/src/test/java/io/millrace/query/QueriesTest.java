package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.Schema;
import io.millrace.columns.Tables;
import io.millrace.query.output.OutputFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueriesTest {
  private static final String PLAIN =
      "'dimensionsSpec':{'dimensions':['s',{'type':'long','name':'n'}]}";
  private static final long DAY = 86_400_000;

  private Store store;

  @BeforeEach
  void open() throws IOException {
    store = new Store();
  }

  @AfterEach
  void close() throws IOException {
    store.close();
  }

  @Test
  void aColumnHasATypeThatShowsEverySegmentsValues() throws IOException {
    store.append(
        store.upload(
            "'dimensionsSpec':{'dimensions':['s','was',{'type':'long','name':'n'}]}",
            "{'ts':0,'s':'a','was':'x','n':1}"));
    store.append(
        store.upload(
            "'dimensionsSpec':{'dimensions':['s',{'type':'long','name':'was'},{'type':'double','name':'n'},'new']}",
            "{'ts':1,'s':['b','c'],'was':7,'n':0.5,'new':'y'}"));

    assertThat(store.query("SELECT s, was, n, new FROM test ORDER BY __time"))
        .isEqualTo(
            store.query("SELECT s, was, n, new FROM " + store.parquet() + " ORDER BY __time"))
        .containsExactly(
            "{'s':['a'],'was':'x','n':1.0,'new':null}",
            "{'s':['b','c'],'was':'7','n':0.5,'new':'y'}");
  }

  @Test
  void anErrorLateInAResultIsNotTakenForItsEnd() {
    String late = "SELECT if(i < 400000, i, error('a bad row')) AS n FROM range(500000) t(i)";

    assertThatThrownBy(() -> store.query(late)).hasMessageContaining("part of the way");
    assertThatThrownBy(() -> store.query(late + " ORDER BY n")).hasMessageContaining("a bad row");
  }

  @Test
  void aStoredTimeThatSqlCannotHoldIsNull() throws IOException {
    long nanos = 1_709_546_400_000_000_000L;
    Schema schema = new Schema(List.of(), List.of(), false, Tables.SCHEMA.timing());
    store.append(store.upload(PLAIN, "{'ts':0,'n':1}"));
    store.append(
        List.of(
            store.upload(
                new Interval(nanos, nanos + DAY),
                Tables.block(schema, List.of(List.of(nanos, 1L))))));

    assertThat(store.query("SELECT __time, n FROM test ORDER BY __time"))
        .containsExactly("{'__time':'1970-01-01T00:00:00.000Z','n':1}", "{'__time':null,'n':null}");
    assertThat(store.query("SELECT count(*) AS n FROM test WHERE __time IS NULL"))
        .containsExactly("{'n':1}");
  }

  @Test
  void aFileFromBeforeManifestsHadTypesIsAsked() throws IOException {
    ObjectNode file =
        Json.read(
            Json.write(store.upload(PLAIN, "{'ts':0,'s':['a','b'],'n':3}").get(0)),
            ObjectNode.class);
    store.append(List.of(Json.read(Json.write(file.without("layout")), SegmentFile.class)));

    assertThat(store.query("SELECT s, n FROM test")).containsExactly("{'s':['a','b'],'n':3}");
    assertThatThrownBy(store::parquet)
        .hasMessageContaining("1 of the 1 segments of test have no Parquet file");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "__time >= '1970-01-02' AND __time < '1970-01-03' AND n > 0",
        "__time BETWEEN TIMESTAMPTZ '1970-01-02 02:00:00+02' AND TIMESTAMPTZ '1970-01-02 12:00:00Z'",
        "__time::DATE = '1970-01-02'",
        "date_trunc('day', __time) = '1970-01-02'",
        "__time IN ('1970-01-02', '1980-01-01') OR __time > now()"
      })
  void aSegmentOutsideTheQuerysTimesIsNotOpened(String condition) throws IOException {
    List<SegmentFile> files =
        store.upload(PLAIN, "{'ts':0,'n':1}", "{'ts':86400000,'n':2}", "{'ts':172800000,'n':3}");
    store.append(files);
    store.storage.delete(files.get(0).path());
    store.storage.delete(files.get(2).path());

    assertThat(store.query("SELECT n FROM test WHERE " + condition)).containsExactly("{'n':2}");
    assertThatThrownBy(() -> store.query("SELECT n FROM test"))
        .hasMessageContaining("cannot read test/");
  }

  @Test
  void skippingSegmentsChangesNoAnswer() throws IOException {
    long[] times = {0, DAY - 1, DAY, 2 * DAY + 1, 3 * DAY - 1, 3 * DAY};
    for (long time : times) {
      store.append(store.upload(PLAIN, "{'ts':%d,'n':%d}".formatted(time, time % 7)));
    }
    Random random = new Random(1);
    for (int round = 0; round < 60; round++) {
      String sql =
          "SELECT __time FROM %%1$s WHERE %s UNION ALL SELECT t FROM (SELECT n, __time AS t FROM %%1$s) WHERE %s ORDER BY 1"
              .formatted(
                  condition(random, times, 2), condition(random, times, 1).replace("__time", "t"));

      assertThat(store.query(sql.formatted("test")))
          .as(sql)
          .isEqualTo(
              store.query(
                  sql.formatted(
                      "(SELECT __time::TIMESTAMP AS __time, n FROM " + store.parquet() + ")")));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "FROM read_text('%s/secret')",
        "FROM '%s/secret.csv'",
        "FROM glob('%s/*')",
        "COPY test TO '%s/out.csv'",
        "ATTACH '%s/out.db'",
        "SET enable_external_access = true",
        "SELECT 1; COPY test TO '%s/out.csv'"
      })
  void aConfinedQueryReachesNoFile(String sql, @TempDir Path folder) throws IOException {
    store.append(store.upload(PLAIN, "{'ts':0}"));
    Files.writeString(folder.resolve("secret"), "x");
    Files.writeString(folder.resolve("secret.csv"), "x");

    assertThatThrownBy(
            () ->
                Store.print(
                    Queries.confined(store.storage, 64), sql.formatted(folder), OutputFormat.CSV))
        .isInstanceOf(QueryException.class)
        .hasMessageFindingMatch("disabled by configuration|is one SELECT");
    assertThat(folder.toFile().list()).hasSize(2);
  }

  @Test
  void aWrongNameGetsASuggestion() throws IOException {
    store.append(store.upload(PLAIN, "{'ts':0}"));

    assertThatThrownBy(() -> store.query("FROM tset"))
        .hasMessageStartingWith("Catalog Error")
        .hasMessageContaining("\"test\"");
    assertThat(store.query("SHOW TABLES")).containsExactly("{'name':'test'}");
  }

  @Test
  void csvKeepsTextFromBeingAFormula() throws IOException {
    String sql =
        "SELECT '=1+1' AS \"@a\", '-5' AS b, -5 AS b, '' AS c, NULL AS d, ['x'] AS e, TIMESTAMP '2025-01-01 00:00:00.000001' AS f";

    assertThat(Store.print(Queries.confined(store.storage, 64), sql, OutputFormat.CSV))
        .isEqualTo(
            "'@a,b,b_1,c,d,e,f\n'=1+1,-5,-5,\"\",,\"[\"\"x\"\"]\",2025-01-01T00:00:00.000001Z\n");
  }

  private static String condition(Random random, long[] times, int depth) {
    if (depth > 0 && random.nextBoolean()) {
      return (random.nextInt(4) == 0 ? "NOT (" : "(")
          + condition(random, times, depth - 1)
          + (random.nextBoolean() ? " AND " : " OR ")
          + condition(random, times, depth - 1)
          + ")";
    }
    String type = List.of("", "", "::DATE", "::TIMESTAMPTZ").get(random.nextInt(4));
    Supplier<String> time =
        () ->
            "make_timestamp(%d)%s"
                .formatted(
                    1_000 * times[random.nextInt(times.length)] + 500 * random.nextInt(-2, 3),
                    type);
    String operator = List.of("<", "<=", "=", ">=", ">", "!=").get(random.nextInt(6));
    return switch (random.nextInt(7)) {
      case 0 -> "n " + operator + " 3";
      case 1 -> time.get() + operator + "__time" + type;
      case 2 -> "__time" + type + " BETWEEN " + time.get() + " AND " + time.get();
      case 3 -> "__time" + type + " IN (" + time.get() + ", " + time.get() + ")";
      default -> "__time" + type + operator + time.get();
    };
  }
}
