package io.millrace.morphline.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.morphline.Chain;
import io.millrace.morphline.Run;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.kitesdk.morphline.api.Record;

class SolrCommandsTest {
  private String locator;

  @BeforeEach
  void writeSchema(@TempDir Path home) throws IOException {
    Files.writeString(
        Files.createDirectory(home.resolve("conf")).resolve("schema.xml"),
        """
        <schema><fields><field name="key"/><dynamicField name="*_s"/><dynamicField name="x_*"/></fields>
        <uniqueKey>key</uniqueKey></schema>""");
    locator = "solrLocator { solrHomeDir : \"" + home + "\" }";
  }

  @Test
  void sanitizesByTheSchema() {
    String fields = "{ setValues { key : 1, a_s : 2, x_a : 3, other : 4 } }\n";

    assertThat(Run.of(fields + "{ sanitizeUnknownSolrFields { " + locator + " } }", "").records)
        .containsExactly("{a_s=[2], key=[1], x_a=[3]}");
    assertThat(
            Run.of(
                    fields
                        + "{ sanitizeUnknownSolrFields { renameToPrefix : x_, "
                        + locator
                        + " } }",
                    "")
                .records
                .get(0))
        .contains("x_other=[4]")
        .doesNotContain(" other=");
  }

  @Test
  void countsKeysFromZeroInEachSession() throws IOException {
    Run run = new Run();
    try (Chain chain =
        Run.compile(
                "{ readCSV { charset : UTF-8, addEmptyStrings : false, columns : [base_id, key] } }, { sanitizeUniqueSolrKey { "
                    + locator
                    + " } }")
            .start(run)) {
      chain.process("f\nf,mine\n,\nf".getBytes(UTF_8));
      chain.startSession();
      chain.process("g".getBytes(UTF_8));
    }

    assertThat(run.raw)
        .map(record -> record.getFirstValue("key"))
        .containsExactly("f#0", "mine", "f#3", "g#0");
    assertThat(run.reasons()).singleElement().asString().contains("no base_id");
  }

  @Test
  void loadsDocumentsAndDeletesInOrder() {
    Run run =
        Run.of(
            "{ readCSV { charset : UTF-8, addEmptyStrings : false, columns : [key, _loadSolr_deleteById, _loadSolr_deleteByQuery] } }, { sanitizeUnknownSolrFields { "
                + locator
                + " } }, { loadSolr { "
                + locator
                + " } }, { setValues { key : later } }, { dropRecord {} }",
            "a\n,a,key:b");

    assertThat(run.updates)
        .containsExactly(
            new SolrUpdate.Add(Map.of("key", List.of("a")), List.of()),
            new SolrUpdate.DeleteById("a"),
            new SolrUpdate.DeleteByQuery("key:b"));
    assertThat(run.outcome.dropped()).isZero();
  }

  @Test
  void nestsChildRecords() {
    Record child = new Record();
    child.put("key", "sack");
    Record parent = new Record();
    parent.put("_loadSolr_childDocuments", child);

    assertThat(SolrUpdate.Add.of(parent))
        .isEqualTo(
            new SolrUpdate.Add(
                Map.of(), List.of(new SolrUpdate.Add(Map.of("key", List.of("sack")), List.of()))));
  }
}
