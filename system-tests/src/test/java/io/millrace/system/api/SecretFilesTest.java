package io.millrace.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connector.ConnectorService;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Files that only another process's settings name, inside a root, by each way that a spec reads.
 */
class SecretFilesTest {
  private static final String REFUSED =
      "(?s).*(outside the folders|may not read|may not be read).*";

  @TempDir private Path folder;

  @Test
  void noSpecReadsAFileThatASettingNames() throws Exception {
    Path conf = Files.createDirectories(folder.resolve("own/conf"));
    Path secret = Files.writeString(conf.resolve("druid.properties"), "password = hunter2");
    Path link = Files.createSymbolicLink(conf.resolveSibling("link"), secret);
    Files.createLink(conf.resolve("schema.xml"), secret);
    Path events = Files.write(folder.resolve("events.json"), Gauges.events(0, 1));
    try (InProcessFleet fleet = new InProcessFleet(folder);
        Replica writer =
            fleet.apart(
                "segment-writer", Map.of("MILLRACE_DRUID_PASSWORD_FILE", secret.toString()));
        Replica control = fleet.control()) {
      fleet.restart(new ConnectorService());
      Checkout.eventually("the writer")
          .until(() -> writer.api().get("/q/health/ready").statusCode() == 200);
      Api api = control.api();
      Checkout.eventually("the sampler")
          .until(
              () -> sample(api, spec("'files':['" + events + "']", "'json'")).contains("litres"));

      String all = "'baseDir':'" + conf.getParent() + "','filter':'*'";
      String lines = "'regex','pattern':'(.*)','columns':['line']";
      for (String source : List.of("'files':['" + secret + "']", "'files':['" + link + "']", all)) {
        assertThat(sample(api, spec(source, lines))).matches(REFUSED).doesNotContain("hunter2");
      }
      for (String format :
          List.of(
              "'protobuf','protoBytesDecoder':{'type':'file','descriptor':'" + link + "'}",
              "'morphline','file':'" + link + "'",
              morphline("include file(\"" + conf.resolve("druid") + "\")", "readLine {}"),
              morphline("", "grok { dictionaryFiles : [\"" + conf + "\"], expressions {} }"),
              morphline(
                  "",
                  "sanitizeUnknownSolrFields { solrLocator { solrHomeDir : \"%s\" } }"
                      .formatted(conf.getParent())))) {
        String spec = spec("'files':['" + events + "']", format);
        assertThat(sample(api, spec)).matches(REFUSED).doesNotContain("hunter2");
        assertThat(api.submit("task", spec).body()).matches(REFUSED);
      }
      String task =
          api.json("POST", "/druid/indexer/v1/task", spec(all, lines)).path("task").asText();
      Checkout.eventually("the job to fail")
          .until(
              () -> api.get("/druid/indexer/v1/task/" + task + "/status").body().matches(REFUSED));
    }
  }

  private static String sample(Api api, String spec) throws IOException, InterruptedException {
    return api.send("POST", "/druid/indexer/v1/sampler", spec).body();
  }

  private static String morphline(String top, String command) {
    String config =
        "%s\\nmorphlines : [{ id : m, importCommands : [\"org.kitesdk.**\"], commands : [{ %s }] }]";
    return "'morphline','config':'" + config.formatted(top, command).replace("\"", "\\\"") + "'";
  }

  private static String spec(String source, String format) {
    return """
        {'type':'index_parallel','spec':{
          'dataSchema':{'dataSource':'weir','timestampSpec':{'column':'ts','missingValue':'2025-06-01'},'dimensionsSpec':{}},
          'ioConfig':{'type':'index_parallel','inputSource':{'type':'local',%s},'inputFormat':{'type':%s}}}}"""
        .formatted(source, format)
        .replace('\'', '"');
  }
}
