<?xml version="1.0" encoding="utf-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ title[:16] }}</ShortName>
  <Description>{{ site.titled(title)[:1024] }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="{{ site.icon_type }}">{{ root }}{{ site.icon_path }}</Image>
  <Url type="text/html" template="{{ url }}?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ url }}/feed?q={searchTerms}"/>
</OpenSearchDescription>
