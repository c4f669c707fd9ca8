package io.millrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.chunk.Chunk;
import io.millrace.columns.Json;
import io.millrace.dialect.CompiledSpec;
import io.millrace.event.Row;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.solr.SolrUpdate;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LoadSolrTest {
  @Test
  void loadSolrNeedsItsSinkAndThenOnlyWhatItLoadsIsWritten() throws IOException {
    String morphline =
        config(
            "{ readJson {} }",
            "{ extractJsonPaths { paths { id : /id } } }",
            "{ if { conditions : [{ not { equals { id : b } } }], then : [{ loadSolr { solrLocator { solrUrl : \"http://weir:hunter2@127.0.0.1:1/solr/c\" } } }] } }");
    String spec = Ingested.spec("{'type':'morphline','config':MORPHLINE}", "'dimensionsSpec':{}");
    assertThatThrownBy(() -> read(spec, morphline)).hasMessageContaining("loadSolr");
    Pipeline pipeline =
        read(
            spec.replace("\"inputFormat", "\"sink\":{\"type\":\"solr\"},\"inputFormat"), morphline);
    List<Row> rows = new ArrayList<>();

    Outcome outcome =
        new SinkIngester(
                pipeline, script -> MorphlineCompiler.compile(script, MorphlineOptions.trusted()))
            .load(
                "docs",
                0,
                new Chunk(
                    Chunk.Place.START,
                    Ingested.json("{'id':'a'}\n{'id':'b'}\n{'id':'c'}").getBytes(UTF_8)),
                batch -> {
                  rows.addAll(batch);
                  return Map.of(1, "no");
                });

    assertThat(rows)
        .extracting(row -> ((Row.ForSolr) row).update())
        .containsExactly(document("a"), document("c"));
    assertThat(outcome).extracting(Outcome::read, Outcome::filtered).containsExactly(3L, 1L);
    assertThat(outcome.findings().firstRejects())
        .containsExactly(new Findings.Reject("docs:3", "no"));
    assertThat(pipeline.toString()).doesNotContain("hunter2");
  }

  private static SolrUpdate document(String id) {
    return new SolrUpdate.Add(Map.of("id", List.of(id)), List.of());
  }

  private static String config(String... commands) {
    return "morphlines : [{ id : m, importCommands : [\"org.kitesdk.**\"], commands : [\n"
        + String.join("\n", commands)
        + "] }]";
  }

  private static Pipeline read(String spec, String morphline) {
    return CompiledSpec.read(
            spec.replace("MORPHLINE", new String(Json.write(morphline), UTF_8)), Path.of(""))
        .pipeline();
  }
}
