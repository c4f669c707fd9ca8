package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.Lists;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.ParquetFiles;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Verification;
import io.millrace.columns.Dimension;
import io.millrace.columns.Interval;
import io.millrace.columns.Schema;
import io.millrace.columns.Tables;
import io.millrace.columns.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;

/** DuckDB's reader of Parquet, and Druid's of segments, must find the same rows. */
class ParquetTest {
  private static final Interval DAY = new Interval(0, 86_400_000);

  @Provide
  Arbitrary<List<List<Object>>> tables() {
    return Tables.tables();
  }

  @Property(seed = "1", tries = 20)
  void bothFormatsHoldEveryValue(@ForAll("tables") List<List<Object>> table) throws IOException {
    try (Store store = new Store()) {
      store.append(List.of(store.upload(DAY, Tables.block(Tables.SCHEMA, table))));

      assertThat(store.query("FROM " + store.parquet()))
          .hasSameSizeAs(Tables.rolledUp(table))
          .isEqualTo(store.query("FROM test"));
    }
  }

  @Test
  void columnsSpanPagesAndRowGroupsWithAndWithoutDictionaries() throws IOException {
    Schema schema =
        new Schema(
            List.of(
                new Dimension("id", ValueType.STRING, false),
                new Dimension("tags", ValueType.STRING, false)),
            List.of(),
            false,
            Tables.SCHEMA.timing());
    List<List<Object>> table =
        Lists.transform(
            ContiguousSet.closedOpen(0, 1_100_000).asList(),
            row ->
                Arrays.asList(
                    (long) row,
                    1L,
                    row % 9 == 0 ? null : "id " + row,
                    row % 5 == 0 ? List.of("a", "b" + row % 300) : "c"));
    try (Store store = new Store()) {
      store.append(List.of(store.upload(DAY, Tables.block(schema, table))));
      String sum = "SELECT count(*) AS n, sum(hash(epoch_ms(__time), id, tags)) AS hash FROM ";

      assertThat(store.query(sum + store.parquet()))
          .isEqualTo(store.query(sum + "test"))
          .singleElement()
          .asString()
          .contains("1100000");
      Path path = Path.of(ParquetFiles.of(store.catalog, store.storage).files().get(0).location());
      try (ParquetFileReader file =
          ParquetFileReader.open(
              new LocalInputFile(path),
              ParquetReadOptions.builder(new PlainParquetConfiguration()).build())) {
        List<ColumnChunkMetaData> second = file.getRowGroups().get(1).getColumns();
        assertThat(second.get(0).getStatistics().genericGetMin()).isEqualTo(1L << 20);
        // Spark would skip pages by an index that had no ranges.
        assertThat(file.readColumnIndex(second.get(1))).isNull();
      }
    }
  }

  @Test
  void nestedValuesAndAggregatesKeepTheirTypes() throws IOException {
    try (Store store = new Store()) {
      store.append(
          store.upload(
              "'dimensionsSpec':{'useSchemaDiscovery':true},'metricsSpec':[{'type':'stringLast','name':'last','fieldName':'w'},"
                  + "{'type':'floatFirst','name':'first','fieldName':'v'},{'type':'thetaSketch','name':'users','fieldName':'w'}]",
              "{'ts':0,'n':1,'x':0.5,'s':'a','o':{'k':[1,'b']},'none':null,'w':'u','v':2}",
              "{'ts':1,'o':'text'}"));

      assertThat(store.query("SELECT * EXCLUDE users FROM " + store.parquet()))
          .isEqualTo(store.query("SELECT * EXCLUDE users FROM test"))
          .containsExactly(
              "{'__time':'1970-01-01T00:00:00.000Z','n':1,'x':0.5,'s':'a','o':{'k':[1,'b']},'last':'u','first':2.0}",
              "{'__time':'1970-01-01T00:00:00.001Z','n':null,'x':null,'s':null,'o':'text','last':null,'first':null}");
      assertThat(store.query("SELECT users FROM test LIMIT 1"))
          .containsExactly("{'users':{'estimate':1.0}}");
      assertThat(store.query("SELECT typeof(users) AS t FROM " + store.parquet() + " LIMIT 1"))
          .containsExactly("{'t':'BLOB'}");
    }
  }

  @Test
  void theListLeavesOutHiddenRowsAndACopyGoesWithItsSegment() throws IOException {
    try (Store store = new Store()) {
      List<SegmentFile> files =
          store.upload(
              "'dimensionsSpec':{'dimensions':['s']}",
              "{'ts':0,'s':'a'}",
              "{'ts':5,'s':'b'}",
              "{'ts':9,'s':'c'}",
              "{'ts':90000000,'s':'d'}");
      store.append(files);
      store.commit(
          new CatalogUpdate.Drop(new CatalogUpdate.Choice(new Interval(5, 9), List.of(), false)));

      assertThat(store.query("SELECT s FROM " + store.parquet() + " ORDER BY s"))
          .isEqualTo(store.query("SELECT s FROM test ORDER BY s"))
          .containsExactly("{'s':'a'}", "{'s':'c'}", "{'s':'d'}");
      Files.write(
          store.storage.root().resolve(files.get(0).path()).resolveSibling("rows.parquet"),
          new byte[20]);
      assertThat(Verification.of("test", store.storage).faults())
          .singleElement()
          .asString()
          .contains("Parquet");
      SegmentFile.delete(store.storage, files.get(1).path());
      assertThat(store.storage.walk("test"))
          .filteredOn(entry -> entry.path().endsWith(".parquet"))
          .hasSize(1);
    }
  }
}
