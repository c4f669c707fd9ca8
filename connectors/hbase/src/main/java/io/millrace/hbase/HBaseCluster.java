package io.millrace.hbase;

import com.google.common.base.Strings;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a spec says of an HBase cluster. The rest comes from the process's own {@code
 * hbase-site.xml}.
 */
public record HBaseCluster(@Nullable String zookeeper, @Nullable String znode) {
  static HBaseCluster read(SpecNode spec) {
    SpecNode zookeeper = spec.get("zookeeper");
    if (!zookeeper.isPresent()) {
      zookeeper.needs(RequiredAccess.Kind.HOST, "hbase");
      return new HBaseCluster(null, spec.get("znode").parseIfPresent(Function.identity()));
    }
    String address = ExternalResources.zookeeper(zookeeper);
    int slash = address.indexOf('/');
    return new HBaseCluster(
        StringUtils.substringBefore(address, "/"),
        Strings.emptyToNull(spec.get("znode").text(slash < 0 ? "" : address.substring(slash))));
  }
}
