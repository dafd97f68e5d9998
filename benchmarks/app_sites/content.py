"""Invents the sites' notices and attachments from templates."""

import datetime as dt
import random
import string
from dataclasses import dataclass

PLACES = ("东港区", "西航道", "北锚地", "三号泊位", "外港池", "南作业区", "滚装码头", "保税堆场")
PORT = ("调整闸口作业时间", "岸桥检修", "大风停止作业", "调整堆存费", "冷藏箱插座扩容", "道路封闭施工")
MARITIME = ("疏浚施工", "浮标移位", "临时交通管制", "沉船打捞", "海底电缆敷设", "大型拖带作业")
CUSTOMS = ("进口水果查验", "舱单申报调整", "危险品检验", "转关业务办理", "空箱监管", "通关系统维护")
SENTENCES = (
    "有关单位应提前{n}小时报送作业计划，并指定专人负责联络。",
    "本次安排预计持续{n}天，如遇恶劣天气则相应顺延。",
    "请各船公司、代理和车队合理安排进出港时间，避免集中到达。",
    "现场设有{n}处引导点，相关人员应服从值班人员指挥。",
    "已经受理的业务仍按原有规定办理，无需重新提交材料。",
    "单证内容发生变更的，应在{n}个工作日内提出书面申请。",
    "期间值班室全天值守，发现异常情况请立即报告。",
    "各单位应做好安全交底，相关记录至少保存{n}个月。",
)
ENGLISH_PLACES = (
    "Gannet Reach",
    "North Lock",
    "Tern Quay",
    "the Outer Roads",
    "Saltings Basin",
    "Kelp Point",
)
ENGLISH = (
    "Dredging",
    "Diving operations",
    "Buoy maintenance",
    "Reduced depths",
    "Survey work",
    "Berth closure",
)
ENGLISH_SENTENCES = (
    "Masters should give {n} hours' notice before entering the area.",
    "The work should last {n} days, subject to weather and tide.",
    "Vessels must pass at slow speed and keep their wash to a minimum.",
    "A safety boat will keep watch on VHF channel {n} throughout.",
    "Agents are asked to bring this notice to the attention of their ships.",
    "Anchoring is prohibited within {n} cables of the marker buoys.",
    "Pilots will be briefed on local conditions before boarding.",
    "A further notice will be issued when normal navigation resumes.",
)


@dataclass(frozen=True)
class Notice:
    """A notice has a body, and perhaps one attached file."""

    key: str
    title: str
    time: dt.datetime
    paragraphs: list[str]
    file_name: str
    file: bytes

    @property
    def html(self) -> str:
        return "".join(f"<p>{paragraph}</p>" for paragraph in self.paragraphs)

    @property
    def milliseconds(self) -> int:
        return int(self.time.timestamp() * 1000)


def ago(days: int) -> dt.datetime:
    """Returns local noon, so many days before today."""
    return dt.datetime.now().astimezone().replace(hour=12, minute=0, second=0, microsecond=0) - dt.timedelta(
        days
    )


def word(chance: random.Random) -> str:
    """Returns a word that stands nowhere else."""
    return "".join(chance.choices(string.ascii_lowercase, k=8)) + str(chance.randrange(10, 100))


def text(chance: random.Random, topics: tuple[str, ...], number: int, mark: str) -> tuple[str, list[str]]:
    """Returns a title and four paragraphs, the last of which holds the mark."""
    topic = chance.choice(topics)
    if topics is ENGLISH:
        place, sentences, gap = chance.choice(ENGLISH_PLACES), ENGLISH_SENTENCES, " "
        title = f"No. {number}: {topic} at {place}"
        first = f"Mariners are advised of {topic.lower()} at {place}."
        last = f"Please quote {mark} when you contact the Harbour Master."
    else:
        place, sentences, gap = chance.choice(PLACES), SENTENCES, ""
        title = f"关于{place}{topic}的通告（第{number}号）"
        first = f"为保障口岸安全有序运行，现将{place}{topic}有关事项通告如下。"
        last = f"咨询时请提供业务编号 {mark} 。特此通告。"
    lines = [sentence.format(n=chance.randint(2, 24)) for sentence in chance.sample(sentences, 6)]
    return title, [first, gap.join(lines[:3]), gap.join(lines[3:]), last]


def csv(mark: str) -> bytes:
    """Returns a small table that holds the mark."""
    return f"项目,编号,时限\r\n作业申请,{mark},24小时\r\n计划变更,无,12小时\r\n".encode("utf-8-sig")


def pdf(mark: str) -> bytes:
    """Returns a PDF of one page that holds the mark."""
    stream = (
        "BT /F1 12 Tf 72 760 Td (Annex: working arrangements and contact points for port users.) Tj "
        f"0 -20 Td (Submit each application under reference {mark} one day ahead.) Tj ET"
    )
    objects = (
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    )
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, value in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{value}\nendobj\n"
    return f"{body}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode()
