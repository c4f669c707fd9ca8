package io.millrace.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.Positions;
import io.millrace.catalog.Recency;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Concatenation;
import io.millrace.columns.Interval;
import io.millrace.columns.Projection;
import io.millrace.columns.Rows;
import io.millrace.columns.StoredType;
import io.millrace.query.output.OutputFormat;
import io.millrace.query.output.Printer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.apache.druid.segment.Cursor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table is the files of one commit, and the live rows that it lacks. */
class LiveRowsTest {
  private static final String PLAIN =
      "'dimensionsSpec':{'dimensions':['s',{'type':'long','name':'n'}]}";
  private static final String EVERY_KIND =
      """
      'dimensionsSpec':{'dimensions':['s','tags',{'type':'long','name':'n'},{'type':'float','name':'f'},
        {'type':'double','name':'d'},{'type':'json','name':'doc'},{'type':'auto','name':'any'},
        {'type':'auto','name':'number'},{'type':'auto','name':'whole','castToType':'LONG'}]},
      'metricsSpec':[{'type':'count','name':'count'},{'type':'HLLSketchBuild','name':'hll','fieldName':'u'},
        {'type':'thetaSketch','name':'theta','fieldName':'u'},{'type':'hyperUnique','name':'hyper','fieldName':'u'},
        {'type':'quantilesDoublesSketch','name':'quantiles','fieldName':'d'},
        {'type':'stringLast','name':'last','fieldName':'u'},{'type':'doubleFirst','name':'first','fieldName':'d'}]""";

  private final Held live = new Held();
  private Store store;

  @BeforeEach
  void open() throws IOException {
    store = new Store();
  }

  @AfterEach
  void close() throws IOException {
    assertThat(live.open).isZero();
    store.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void liveRowsComeOutAsTheirFileDoes(int seed) throws IOException {
    Random random = new Random(seed);
    String[] events =
        IntStream.range(0, seed * seed).mapToObj(i -> event(random, i)).toArray(String[]::new);
    for (List<String> some : Lists.partition(List.of(events), 2)) {
      live.add(EVERY_KIND, some.toArray(String[]::new));
    }

    String rows = query("FROM test ORDER BY __time");

    live.blocks.clear();
    store.append(store.upload(EVERY_KIND, events));

    assertThat(rows).hasLineCount(events.length).isEqualTo(query("FROM test ORDER BY __time"));
  }

  @Test
  void aColumnThatOnlyLiveRowsHaveIsNullInTheFilesAndTypesWiden() throws IOException {
    store.append(store.upload(PLAIN, "{'ts':0,'s':'a','n':1}"));
    live.add(
        "'dimensionsSpec':{'dimensions':['s','new',{'type':'double','name':'n'}]}",
        "{'ts':1,'s':['b','c'],'n':0.5,'new':'y'}");

    assertThat(query("SELECT s, n, new FROM test ORDER BY __time").lines())
        .containsExactly("{'s':['a'],'n':1.0,'new':null}", "{'s':['b','c'],'n':0.5,'new':'y'}");
  }

  @Test
  void aDatasourceWithNoCatalogIsListedAndRowsThatDifferInUnreadColumnsStayApart()
      throws IOException {
    live.add(PLAIN, "{'ts':0,'s':'a','n':1}", "{'ts':0,'s':'b','n':1}");

    assertThat(query("SHOW TABLES")).isEqualTo("{'name':'test'}\n");
    assertThat(query("SELECT count(*) AS c, sum(n) AS n FROM TEST")).isEqualTo("{'c':2,'n':2}\n");
  }

  @Test
  void itAsksOnlyForTheColumnsAndTimesThatAreRead() throws IOException {
    live.add(PLAIN, "{'ts':0,'s':'a','n':1}", "{'ts':5000,'s':'b','n':2}");

    assertThat(query("SELECT n FROM test WHERE __time >= '1970-01-01 00:00:01'"))
        .isEqualTo("{'n':2}\n");
    assertThat(live.columns).containsExactlyInAnyOrder("__time", "n");
    assertThat(live.intervals).containsExactly(new Interval(1_000, Interval.ETERNITY.end()));
  }

  @Test
  void rowsThatArePublishedWhileItAsksAreReadFromTheNextCommit() throws IOException {
    stream(1, store.upload(PLAIN, "{'ts':0,'n':1}"));
    List<SegmentFile> next = store.upload(PLAIN, "{'ts':1,'n':10}");
    live.add(PLAIN, "{'ts':2,'n':100}");
    live.oldestCommit = 2;
    live.onRefusal = () -> stream(2, next);

    assertThat(query("SELECT sum(n) AS n FROM test")).isEqualTo("{'n':111}\n");
  }

  @Test
  void aStreamThatIsReadWithoutItsLiveRowsIsNamed() throws IOException {
    store.append(store.upload(PLAIN, "{'ts':0,'n':1}"));
    assertThat(lacking("FROM test", LiveSource.NONE)).isEmpty();

    stream(1, store.upload(PLAIN, "{'ts':1,'n':1}"));
    assertThat(lacking("FROM test", live)).isEmpty();
    assertThat(lacking("SELECT 1", LiveSource.NONE)).isEmpty();
    assertThat(lacking("FROM test", LiveSource.NONE))
        .extracting(Recency::datasource)
        .containsExactly("test");

    live.oldestCommit = Long.MAX_VALUE;
    store.commit(
        new CatalogUpdate.Allot(
            List.of(new OpenSegment.Key(7_000, new Interval(0, 86_400_000), 0))));
    assertThat(lacking("FROM test", live))
        .containsExactly(new Recency("test", "1970-01-01T00:00:07.000Z"));
  }

  private static String event(Random random, int number) {
    return "{'ts':%d,'s':%s,'tags':%s,'n':%s,'f':%s,'d':%s,'doc':%s,'any':%s,'number':%s,'whole':%s,'u':%s}"
        .formatted(
            1_000 - number,
            pick(random, "'a'", "''", "'\u00e9'"),
            pick(random, "'a'", "['b','a']", "[]", "['c',null]"),
            pick(random, "1", "-9007199254740993"),
            pick(random, "0.1", "3"),
            pick(random, "0.1", "-1e300"),
            pick(random, "{'a':[1,2]}", "{'b':{'c':true}}", "[1,2]"),
            pick(random, "'a'", "1", "true"),
            pick(random, "1", "2.5"),
            pick(random, "1", "'2'"),
            pick(random, "'x'", "'y'"));
  }

  private static String pick(Random random, String... values) {
    int at = random.nextInt(values.length + 1);
    return at == values.length ? "null" : values[at];
  }

  private void stream(long offset, List<SegmentFile> files) throws IOException {
    store.commit(
        new CatalogUpdate.Append(files, List.of(new Positions("topic", null, Map.of(0, offset)))));
  }

  private String query(String sql) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Printer printer = OutputFormat.JSONL.open(out)) {
      Queries.confined(store.storage, 128).run(sql, Long.MAX_VALUE, printer, live);
    }
    return out.toString(UTF_8).replace('"', '\'');
  }

  private List<Recency> lacking(String sql, LiveSource source) throws IOException {
    try (Printer printer = OutputFormat.JSONL.open(OutputStream.nullOutputStream())) {
      return Queries.confined(store.storage, 128).run(sql, 10, printer, source).publishedOnly();
    }
  }

  /** One open segment, whose blocks come five to a batch. */
  private final class Held implements LiveSource, LiveSource.Snapshot {
    private final List<Rows> blocks = new ArrayList<>();
    private long oldestCommit;
    private IORunnable onRefusal = () -> {};
    private int open;
    private List<String> columns;
    private List<Interval> intervals;

    void add(String schema, String... events) throws IOException {
      blocks.addAll(Store.blocks(schema, events).values());
    }

    @Override
    public Set<String> datasources() {
      return Set.of("test");
    }

    @Override
    public Optional<Snapshot> after(String datasource, long commit, List<Positions> positions) {
      if (commit < oldestCommit) {
        onRefusal.asRunnable().run();
        return Optional.empty();
      }
      open++;
      return Optional.of(this);
    }

    @Override
    public Map<String, StoredType> types() {
      return blocks.isEmpty()
          ? Map.of()
          : Uncheck.get(
              () -> store.upload(Interval.ETERNITY, new Concatenation(blocks)).notedTypes());
    }

    @Override
    public long rows() {
      return blocks.stream().mapToLong(Rows::count).sum();
    }

    @Override
    public Cursor read(List<String> names, List<Interval> times) {
      columns = names;
      intervals = times;
      Iterator<List<Rows>> batches =
          Iterators.partition(
              blocks.stream()
                  .<Rows>map(block -> new Projection(block, Set.copyOf(names)))
                  .iterator(),
              5);
      return () -> Iterators.getNext(batches, List.of());
    }

    @Override
    public void close() {
      open--;
    }
  }
}
