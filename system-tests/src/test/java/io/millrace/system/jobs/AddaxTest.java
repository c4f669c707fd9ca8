package io.millrace.system.jobs;

import static io.millrace.system.fixtures.AddaxJobs.PRINT;
import static io.millrace.system.fixtures.AddaxJobs.job;
import static io.millrace.system.fixtures.AddaxJobs.plugin;
import static io.millrace.system.fixtures.AddaxJobs.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.ledger.Ledger;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Ran;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Addax jobs that need no server but the fleet's. */
class AddaxTest {
  private static final String LOTS =
      "'column':[{'index':0,'type':'long'},{'name':'site'},{'index':2,'type':'date','format':'yyyy/MM/dd'}]";

  private static final String DRIVERS = Path.of("target/plugins").toAbsolutePath().toString();

  @TempDir private Path folder;

  @Test
  void madeUpRowsAreTransformedAndPrintedInNoTimeZone() throws IOException {
    Ran ran =
        run(
            folder,
            job(
                "'speed':{'channel':${channels},'record':100}",
                plugin(
                    "streamreader",
                    "'sliceRecordCount':2,'column':[{'type':'long','incr':'1'},{'value':'$word'},{'value':'abcdef'},{'value':'abcdef'},"
                        + "{'type':'long','value':10},{'type':'date','value':'1989-06-04 11:22:33'},{'type':'timestamp','value':'2021-01-10 14:40:41'},"
                        + "{'type':'double','value':'1e21'},{'type':'bytes','value':'test'},{'type':'bool','value':'null'}]"),
                PRINT,
                plugin("dx_filter", "'columnIndex':0,'paras':['>','3']"),
                plugin("dx_substr", "'columnIndex':1,'paras':['1','3']"),
                plugin("dx_pad", "'columnIndex':2,'paras':['l','9','xy']"),
                plugin("dx_replace", "'columnIndex':3,'paras':['1','2','**']"),
                plugin("dx_map", "'columnIndex':4,'paras':['/','3']")),
            "-p",
            "-Dchannels=2 -Dword='ab def'");

    String rest =
        "\tb d\txyxabcdef\ta**def\t3.33\t1989-06-04 11:22:33\t2021-01-10 14:40:41.0\t1000000000000000000000\t0x74657374\tNULL";
    assertThat(ran.out()).as(ran.err()).containsExactlyInAnyOrder(1 + rest, 2 + rest, 3 + rest);
    assertThat(ran.err()).contains("Number of rec             :                   3");
    assertThat(ran.status()).isZero();
  }

  @Test
  void aTextFileIsCopiedUntilItHasTooManyDirtyRecords() throws IOException {
    Files.writeString(
        folder.resolve("lots.csv"),
        "id,site,day\n1,\"水闸,\"\"a\",2025/02/28\nmany,mill,2025/02/28\n3,,\n4,weir,2025/02/30\n",
        Charset.forName("GBK"));
    Files.writeString(folder.resolve("outline.txt"), "not the job's");
    String reader = plugin("txtfilereader", "'path':['lots.*'],'encoding':'GBK'," + LOTS);
    String writer =
        plugin(
            "txtfilewriter",
            "'path':'.','fileName':'out','writeMode':'truncate','header':['a','b','c']");

    Ran failed = run(folder, job("'errorLimit':{'percentage':0.4}", reader, writer));
    Ran ran = run(folder, job("'errorLimit':{'record':2,'percentage':0.1}", reader, writer));

    assertThat(failed.status()).isEqualTo(2);
    assertThat(failed.err())
        .contains("dirty record: many,mill", "2 of 4")
        .doesNotContain("Number of rec");
    assertThat(ran.status()).as(ran.err()).isZero();
    assertThat(folder.resolve("out.txt"))
        .hasContent("a,b,c\n1,\"水闸,\"\"a\",2025-02-28 00:00:00\n3,,\n");
    assertThat(folder.resolve("outline.txt")).exists();
    assertThat(
            run(folder, job("", plugin("txtfilereader", "'path':'out*','column':['*']"), writer))
                .err())
        .contains("would delete");
    assertThat(folder.resolve("out.txt")).isNotEmptyFile();
    assertThat(
            run(
                    folder,
                    job(
                        "",
                        reader,
                        plugin("millracewriter", "'column':['a'],'dataSchema':{'dataSource':'a'}")))
                .err())
        .contains("the reader has 3 columns, and the writer 1");
  }

  @Test
  void aJobInYamlIsTriedOutAndThenWritesAFileWithNoQuotes() throws IOException {
    String job =
        """
        job:
          setting: {dryRun: ${dry}}
          content:
            reader:
              name: streamreader
              parameter:
                sliceRecordCount: 3
                column: [{type: long, incr: "1"}, {value: 'a"b'}, {value: 007}, {value: 😀ü}]
            transformer:
              - {name: dx_filter, parameter: {columnIndex: 0, paras: [like, "2"]}}
              - {name: dx_substr, parameter: {columnIndex: 3, paras: [0, 1]}}
            writer:
              name: streamwriter
              parameter: {path: ., fileName: lines}
        """;

    assertThat(run(folder, job, "-p", "-Ddry=true").err()).contains("wrote nothing");
    assertThat(folder.resolve("lines")).doesNotExist();
    assertThat(run(folder, job, "-p", "-Ddry=false").err())
        .containsPattern("success records: +3\\n.*failed  records: +0\\n.*filter  records: +1");
    assertThat(folder.resolve("lines")).hasContent("1\ta\"b\t007\t😀\n3\ta\"b\t007\t😀\n");
  }

  @Test
  void aPluginsDriverTakesItsSessionAndEveryColumnButTheExcluded() throws IOException {
    Files.writeString(
        folder.resolve("rows.sql"),
        "SELECT X, @site AS site, 0 AS spare FROM SYSTEM_RANGE(1, 2);\n");
    String reader =
        plugin(
            "rdbmsreader",
            "'username':'sa','session':['SET @site = `weir`'],'excludeColumn':['spare'],"
                + "'connection':{'jdbcUrl':'jdbc:h2:mem:','querySql':['@rows.sql']}");

    Ran ran = run(folder, job("", reader, PRINT), "--plugins", DRIVERS);

    assertThat(ran.out()).as(ran.err()).containsExactly("1\tweir", "2\tweir");
  }

  @Test
  void onTheFleetPostSqlRunsAfterEveryRowOfAJobThatSucceeds() throws IOException {
    Files.writeString(folder.resolve("a.csv"), "1\n2\n");
    Files.writeString(folder.resolve("b.csv"), "3\nfour\n");
    String reader = plugin("txtfilereader", "'path':'%s/?.csv','column':['*']".formatted(folder));
    Path count = folder.resolve("count.txt");
    String writer =
        plugin(
            "rdbmswriter",
            "'username':'sa','column':['n'],'connection':{'jdbcUrl':'jdbc:h2:mem:lots;DB_CLOSE_DELAY=-1','table':'LOTS'},"
                + "'preSql':['DROP TABLE IF EXISTS @table','CREATE TABLE @table (n INT)'],"
                + "'postSql':['CALL CSVWRITE(`%s`, `SELECT COUNT(*) AS n FROM @table`)']"
                    .formatted(count));
    try (InProcessFleet fleet = new InProcessFleet(folder, Map.of("plugins-dir", DRIVERS))) {
      fleet.startAll();

      assertThat(fleet.run(job("'errorLimit':{'percentage':0.2}", reader, writer)).hasFailed())
          .isTrue();
      assertThat(count).doesNotExist();
      assertThat(fleet.run(job("'speed':{'channel':2}", reader, writer)).job().failure()).isNull();
      assertThat(count).hasContent("\"N\"\n\"3\"");
    }
  }

  @Test
  void namedColumnsAreFoundInAFileAsASpreadsheetSavesIt() throws IOException {
    Files.writeString(
        folder.resolve("lots.csv"), "Lots of March\n\nSite;Litres\n\"a;\nb\";1.250,5\n  \n");
    String reader =
        plugin(
            "txtfilereader",
            "'path':'lots.csv','column':[{'name':'litres','type':'double'},{'name':'site'}]");

    assertThat(run(folder, job("'errorLimit':{'record':0}", reader, PRINT)).out())
        .containsExactly("1250.5\ta;", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "${reader}|${reader}: this variable is not set",
        "hivereader|rdbmsreader, streamreader or txtfilereader"
      })
  void aJobThatCannotStartSaysWhy(String reader, String cause) throws IOException {
    Ran ran = run(folder, job("", plugin(reader, ""), PRINT));

    assertThat(ran.status()).isEqualTo(2);
    assertThat(ran.err()).contains(cause).hasLineCount(1);
  }

  @Test
  void onTheFleetAJobWritesSegmentsOrFilesWithinItsErrorLimit() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("lots.csv"),
            "id,site,day\n1,weir,2025/02/28\n2,mill,2025/03/01\nx,y,z\n");
    String reader = plugin("txtfilereader", "'path':'%s',%s".formatted(file, LOTS));
    String segments =
        plugin(
            "millracewriter",
            "'column':['id','site','day'],'dataSchema':{'dataSource':'lots','timestampSpec':{'column':'day'},'dimensionsSpec':{'dimensions':['site']}}");
    String files =
        plugin(
            "txtfilewriter",
            "'path':'%s','fileName':'out','writeMode':'nonConflict'".formatted(folder));
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();

      assertThat(
              fleet.run(job("'errorLimit':{'percentage':0.3}", reader, segments)).job().failure())
          .contains("1 of 3");
      assertThat(Ledger.of(List.of(fleet.run(job("", reader, segments)))))
          .extracting(Ledger::stored, Ledger::rejected, Ledger::segments)
          .containsExactly(2L, 1L, 2L);
      assertThat(fleet.run(job("", reader, files)).job().failure()).isNull();
      assertThat(Files.readAllLines(folder.resolve("out.txt"))).hasSize(2);
      assertThat(fleet.run(job("", reader, files)).job().failure()).contains("nonConflict");
    }
  }
}
