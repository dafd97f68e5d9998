from datetime import date

import pytest

from longline.extract.html import read_html
from longline.extract.names import names_a_file
from longline.extract.scripts import file_in_viewer
from longline.extract.scripts.series import MAX_LIST_PAGES
from longline.model import Link, Response

SITE = "http://port.example"
MARCH_5 = date(2024, 3, 5).toordinal()


def links_of(markup: str, path: str = "/n/") -> list[Link]:
    body = f"<html><title>通告</title><body><p>{'今日港区通航正常。' * 30}</p>{markup}</body></html>".encode()
    page = read_html(Response(SITE + path, 200, (("content-type", "text/html; charset=utf-8"),), body, 2e9))
    return [link._replace(url=link.url.removeprefix(SITE)) for link in page.links]


@pytest.mark.parametrize(
    ("markup", "pages"),
    [
        (
            """<script>var pageNo=1,totalPage=3;document.writeln(`<a href="list-${pageNo-1}.htm">上一页</a>
            <a href="list-${pageNo+1}.htm">下一页</a>`)</script>""",
            {"/n/list-2.htm": "2", "/n/list-3.htm": "3"},
        ),
        (
            """<script>$(function(){var h=[];for(var i=1;i<=3;i++){h.push('<a href="?c=2&p='+i+'">'+i+'</a>')}
            $('#pg').html(h.join(''))})</script>""",
            {"/n/?c=2&p=2": "2", "/n/?c=2&p=3": "3"},
        ),
        (
            """<a href="javascript:goPage(0)">上一页</a><a href="javascript:goPage(2)">下一页</a><script>
            var pageCount=parseInt("3");function goPage(n){if(n>pageCount){alert('无');return}
            window.location.href='list_'+n+'.html'}</script>""",
            {"/n/list_2.html": "2", "/n/list_3.html": "3"},
        ),
        (
            "<script>$('#p').pagination({total:25,pageSize:10,href:'/n/p{page}.html'})</script>",
            {"/n/p2.html": "2", "/n/p3.html": "3"},
        ),
        (
            """<script>layui.use('laypage',function(){layui.laypage.render({elem:'p',count:21,limit:10,
            jump:function(obj,first){if(!first){location.href='?page='+obj.curr}}})})</script>""",
            {"/n/?page=2": "2", "/n/?page=3": "3"},
        ),
        (
            """<select onchange="location='i_'+this.options[this.selectedIndex].value+'.htm'">
            <option value=1>第1页<option value=2>第2页</select>""",
            {"/n/i_2.htm": "2"},
        ),
        ('<span data-href="more/2">Next »</span>', {"/n/more/2": "Next »"}),
        (
            """<script>var total=41,size=20,pages=Math.ceil(total/size),s='';for(let i=0;i<pages;i++)
            s+='<a onclick="to('+i+')">'+(i+1)+'</a>';pg.innerHTML=s;
            function to(i){location.href=i?'index_'+i+'.html':'index.html'}</script>""",
            {"/n/index_1.html": "2", "/n/index_2.html": "3"},
        ),
    ],
)
def test_a_pager_gives_its_further_pages(markup, pages):
    links = links_of(markup)
    assert {link.url: link.anchor for link in links} == pages
    assert all(link.turns_page and link.in_menu for link in links)


@pytest.mark.parametrize(
    "markup",
    [
        """<table><tr onclick="show(12)"><td>1</td><td>东港区封航通告</td><td>2024-03-05</td></tr></table>
        <script>var show=id=>window.open('/n/'+id+'.html')</script>""",
        """<script>var data=[{url:"/n/12.html",title:"东港区封航通告",date:"2024-03-05"}];</script>""",
        """<script>var rows=[[12,'东港区封航通告','2024-03-05']];$.each(rows,function(i,r){
        $('ul').append('<li><a href="/n/'+r[0]+'.html">'+r[1]+'</a><span>'+r[2]+'</span></li>')})</script>""",
    ],
)
def test_a_row_gives_its_address_headline_and_day(markup):
    assert [(link.url, link.anchor, link.day) for link in links_of(markup)] == [
        ("/n/12.html", "东港区封航通告", MARCH_5)
    ]


@pytest.mark.parametrize(
    "markup",
    [
        '<iframe src="/kk/onlinePreview?url=aHR0cDovL3BvcnQuZXhhbXBsZS9mL2EucGRm"></iframe>',
        '<a href="/js/web/viewer.html?file=..%2F..%2Ff%2Fa.pdf#page=2">费率表</a>',
        "<script>var dir='/f/';pdfjsLib.getDocument({url:dir+'a.pdf'}).promise.then(show)</script>",
    ],
)
def test_an_embedded_file_is_followed_and_its_viewer_is_not(markup):
    assert [link.url for link in links_of(markup)] == ["/f/a.pdf"]


def test_an_address_that_is_posted_to_is_no_link():
    assert not links_of(
        """<a onclick="turn('/n/list.html',2)">下一页</a><a onclick="$.post('/n/vote.html')">赞</a>
        <script>function turn(to,n){document.f.action=to;document.f.submit()}</script>"""
    )


def counted_pager(current: int, count: int) -> str:
    return f"""<script>var currentPage={current}, countPage={count};
    if(currentPage>0) document.write('<a href="index.html">首页</a>');
    if(currentPage<countPage-1) document.write('<a href="index_'+(currentPage+1)+'.html">下一页</a>')</script>"""


@pytest.mark.parametrize(
    ("markup", "path", "pages"),
    [
        (counted_pager(0, 3), "/n/", {"/n/index_1.html": "2", "/n/index_2.html": "3"}),
        (counted_pager(1, 3), "/n/index_1.html", {"/n/index_2.html": "下一页"}),
        (
            counted_pager(0, 2) + """<b onclick="location='index_1.html'">往后翻</b>""",
            "/n/",
            {"/n/index_1.html": "2"},
        ),
        (counted_pager(0, 1), "/n/", {}),
        ("""<a onclick="query(this,'/n/ab-2.html')">下一页</a>""", "/n/", {"/n/ab-2.html": "下一页"}),
        ("""<a onclick="pageClick('?p=2')">2</a>""", "/n/", {"/n/?p=2": "2"}),
        ("""<a onclick="location='l_0.html'">上一页</a>""", "/n/", {}),
        (
            """<script>createPageHTML(2,0,'index','html');function createPageHTML(n,at,name,suffix){
            for(var i=1;i<n;i++)document.write('<a href="'+name+'-'+i+'.'+suffix+'">'+(i+1)+'</a>')}</script>""",
            "/n/",
            {"/n/index-1.html": "2"},
        ),
        (
            """<script>var totalPage=3</script><script>function go(n){if(n<=totalPage)location.search='p='+n}
            </script><b data-page=2 onclick="go($(this).data('page'))">下一页</b>""",
            "/n/",
            {"/n/?p=2": "2", "/n/?p=3": "3"},
        ),
    ],
)
def test_only_pages_that_can_exist_are_given(markup, path, pages):
    assert {link.url: link.anchor for link in links_of(markup, path) if link.turns_page} == pages


@pytest.mark.parametrize(("url", "is_followed"), [("/n/page/2/", True), ("/2024/03/gale-warning/", False)])
def test_a_declared_next_page_is_followed_if_it_is_numbered(url, is_followed):
    assert [link.turns_page for link in links_of(f'<link rel="next" href="{url}">')] == [True] * is_followed


@pytest.mark.parametrize(
    "markup",
    [
        """<a onclick="ga('send','event','/n/1.html')">统计</a>""",
        """<a onclick="window.open('//share.example/?u='+encodeURIComponent(location.href))">分享</a>""",
        """<a onclick="more('/n/2.html')">下一页</a><script>function more(to){$.get(to,show)}</script>""",
        '<div data-url="/poll/3">投票</div>',
        '<div data-href="/moderate/"><a href="#">甲</a><p>2024-03-05</p><a href="/n/">乙</a></div>',
        """<script>document.write('<a href="/n/'+id+'.html">通告</a>')</script>""",
        """<script>var d='a';if(isPhone)d='b';document.write('<a href="/'+d+'/1.html">通告</a>')</script>""",
        "<script>var slides=[{url:'/n/1.html',title:'东港区封航通告',time:3000}]</script>",
        "<script>upload({accept:'.pdf',sample:'a.pdf'})</script>",
        '<embed src="/a.swf">',
    ],
)
def test_what_is_not_surely_an_address_to_open_is_no_link(markup):
    assert not links_of(markup)


def test_a_handler_that_asks_first_is_flagged():
    (link,) = links_of(
        """<b onclick="drop(3)">2</b><script>function drop(n){if(confirm('?'))location='/x?n='+n}</script>"""
    )
    assert (link.url, link.acts, link.turns_page) == ("/x?n=3", True, False)


@pytest.mark.parametrize(
    "markup",
    [
        '<object data="/f/a.pdf"></object>',
        '<object><param name="src" value="/f/a.pdf"></object>',
        '<div pdfsrc="/f/a.pdf"></div>',
        '<script>showVsbpdfIframe("/f/a.pdf","100%")</script>',
        "<script>$('#v').attr('src','/web/viewer.html?file='+encodeURIComponent('/f/a.pdf'))</script>",
        '<iframe src="//office.example/op/view.aspx?src=http%3A%2F%2Fport.example%2Ff%2Fa.pdf"></iframe>',
        """<b onclick="download('/f/a.pdf')">下载</b>""",
    ],
)
def test_a_file_is_found_wherever_it_is_embedded(markup):
    assert [link.url for link in links_of(markup)] == ["/f/a.pdf"]


@pytest.mark.parametrize(
    "url", ["/download.jsp?file=a.pdf", "/view.jsp?file=a.pdf", "/view.html?url=/n/1.html"]
)
def test_other_addresses_with_a_file_or_url_are_no_viewers(url):
    assert file_in_viewer(url) is None


def test_a_file_is_named_by_its_suffix():
    assert all(map(names_a_file, ["/a.PDF?v=1", "/d?name=a%2Edocx&n=1", "附件1#泊位.xlsx ", "/a.ofd#p2"]))
    assert not any(map(names_a_file, ["https://port.zip", "/pdf/a.html", "pdf", ""]))


@pytest.mark.parametrize(
    "script",
    [
        "while(true){for(;1;){while(1){}}}",
        "function f(){f();f()} f()",
        "var s='ab';while(1){s+=s}",
        "var a=[];while(1){a.push(a);a.join(a.join('xxxxxxxxx'))}",
        "(" * 20_000,
        "[" * 20_000 + "]" * 20_000,
        "x=1e999/0%0;'\\ud800'.substr(1e9,-1)",
        "createPageHTML(999999999,0,'i','html')",
    ],
    ids=range(8),
)
def test_a_runaway_script_ends_and_spares_the_other_links(script):
    links = links_of(
        f"""<script>document.write('<a ');{script}</script><b onclick="location='/n/1.html'">通告</b>"""
    )
    assert "/n/1.html" in [link.url for link in links]
    assert len(links) <= MAX_LIST_PAGES
