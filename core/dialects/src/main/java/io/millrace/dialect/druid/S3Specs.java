package io.millrace.dialect.druid;

import com.google.common.base.CharMatcher;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** Reads an {@code s3} input source. */
final class S3Specs {
  private S3Specs() {}

  static Source read(SpecNode source) {
    List<URI> objects = new ArrayList<>(uris(source.get("uris")));
    for (SpecNode object : source.get("objects").elements()) {
      objects.add(uri(object, object.require("bucket").text(), object.require("path").text()));
    }
    List<URI> prefixes = uris(source.get("prefixes"));
    if (objects.isEmpty() && prefixes.isEmpty()) {
      source.require("uris");
      throw source.refusal("needs uris, prefixes or objects");
    }
    SpecNode properties = source.get("properties");
    properties.refuseIfSet(
        "assumeRoleArn", "is not supported; give the role to the connector's service account");
    source.refuseIfSet(
        "proxyConfig", "is not supported; set the connector's proxy in its JVM options");
    return new Source.S3(
        objects,
        prefixes,
        source.get("objectGlob").parseIfPresent(Function.identity()),
        ExternalResources.login(properties, "accessKeyId", "secretAccessKey"),
        options(source));
  }

  /** A path of a Hadoop job: a glob, an object, or a folder of them. */
  static Source hadoopPath(SpecNode node, String path) {
    String bucket = StringUtils.substringBefore(StringUtils.substringAfter(path, "://"), "/");
    String key = StringUtils.substringAfter(StringUtils.substringAfter(path, "://"), "/");
    int glob = CharMatcher.anyOf("*?[{").indexIn(key);
    String whole = CharMatcher.is('/').trimTrailingFrom(key);
    return new Source.S3(
        List.of(),
        List.of(uri(node, bucket, glob < 0 ? whole : key.substring(0, glob))),
        whole + "{,/[!_.]*}",
        null,
        Map.of());
  }

  private static Map<String, String> options(SpecNode source) {
    Map<String, String> options = new HashMap<>();
    SpecNode endpoint = source.get("endpointConfig");
    SpecNode client = source.get("clientConfig");
    client.accept(
        "disableChunkedEncoding", "forceGlobalBucketAccessEnabled", "crossRegionAccessEnabled");
    String protocol = client.get("protocol").oneOf("https", "http");
    SpecNode url = endpoint.get("url");
    if (url.isPresent()) {
      options.put(
          "endpoint",
          ExternalResources.http(
                  url, url.text().contains("://") ? url.text() : protocol + "://" + url.text())
              .toString());
    }
    if (endpoint.get("signingRegion").isPresent()) {
      options.put("region", endpoint.get("signingRegion").text());
    }
    if (client.get("enablePathStyleAccess").flag(false)) {
      options.put("path.style", "true");
    }
    return options;
  }

  private static List<URI> uris(SpecNode list) {
    List<URI> uris = new ArrayList<>();
    for (SpecNode each : list.elements()) {
      URI uri = ExternalResources.uri(each, each.text());
      if (!"s3".equals(uri.getScheme()) || uri.getAuthority() == null) {
        throw each.refusal("expected s3://bucket/key");
      }
      uris.add(uri(each, uri.getAuthority(), uri.getPath().replaceFirst("^/", "")));
    }
    return uris;
  }

  private static URI uri(SpecNode node, String bucket, String key) {
    node.needs(RequiredAccess.Kind.HOST, "s3://" + bucket);
    try {
      return new URI("s3", bucket, "/" + key, null, null);
    } catch (URISyntaxException e) {
      throw node.refusal("is not an address: " + e.getReason());
    }
  }
}
