package io.millrace.system.faults;

import static io.millrace.system.fixtures.AddaxJobs.PRINT;
import static io.millrace.system.fixtures.AddaxJobs.job;
import static io.millrace.system.fixtures.AddaxJobs.plugin;
import static io.millrace.system.fixtures.KuduServer.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.fixtures.AddaxJobs;
import io.millrace.system.fixtures.KuduServer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kudu.Type;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** A Kudu of three masters and three replicas. {@code make test-faults} runs it. */
@Isolated("an emulated Kudu misses its own deadlines on a busy machine")
@Tag("on-request")
class KuduFailoverIT {
  @Test
  void aScanGoesOnAtOtherReplicasWhicheverServerIsLost(@TempDir Path folder) throws Exception {
    try (KuduServer kudu = new KuduServer(3)) {
      kudu.create("wide", column("id", Type.INT32), column("word", Type.STRING));
      AddaxJobs.load(
          folder,
          kudu.table("wide"),
          IntStream.range(0, 3_000).mapToObj(id -> id + "\t" + "x".repeat(3_000)).toList(),
          "upsert");
      String reader = plugin("kudureader", kudu.table("wide") + ",'readTimeout':60");
      kudu.cluster.killMasterServer(kudu.cluster.getMasterServers().get(0));

      for (var server : kudu.cluster.getTabletServers()) {
        List<Long> ids =
            AddaxJobs.scan(
                folder,
                job("", reader, PRINT),
                () -> {
                  kudu.cluster.killTabletServer(server);
                  return null;
                });
        kudu.cluster.startTabletServer(server);

        assertThat(ids)
            .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 3_000).boxed().toList());
      }
    }
  }
}
