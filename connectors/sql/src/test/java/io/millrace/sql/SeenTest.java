package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SeenTest {
  @Property(seed = "1", tries = 100)
  void eachListedRowIsTakenOnceAlsoFromItsFile(@ForAll List<Byte> listed, @ForAll List<Byte> met)
      throws IOException {
    DeepStorage storage = new LocalStorage(Path.of("target/seen"));
    String path =
        new Seen(listed.stream().mapToLong(hash -> hash % 8 * Long.MAX_VALUE).toArray())
            .write(storage, "weir");
    Seen seen = Seen.read(storage, path);
    Multiset<Integer> left = HashMultiset.create(Lists.transform(listed, hash -> hash % 8));

    for (byte hash : met) {
      assertThat(seen.take(hash % 8 * Long.MAX_VALUE)).isEqualTo(left.remove(hash % 8));
    }
    storage.delete(path);
  }
}
